/* Picking replies out of an agent's byte stream. */
#include "hypervisors/qga/framing.h"

#include "util/input-limits.h"
#include "util/json-input.h"

#include <string.h>

/* This byte never occurs in JSON. Sending it resets the agent's parser, and the agent puts it in
 * front of its answer to guest-sync-delimited. */
static const char marker = '\xff';

enum {
    MAX_SYNC_ANSWER_BYTES = 256
};

static void drop_line(QgaFraming *framing)
{
    if (framing->line)
        g_string_free(g_steal_pointer(&framing->line), true);
    framing->line_is_complete = false;
}

void qga_framing_clear(QgaFraming *framing)
{
    drop_line(framing);
    *framing = (QgaFraming){ 0 };
}

char *qga_framing_begin_sync(QgaFraming *framing)
{
    qga_framing_clear(framing);
    framing->sync_id = g_random_int_range(1, G_MAXINT32);
    return g_strdup_printf("%c{\"execute\":\"guest-sync-delimited\",\"arguments\":{\"id\":%d}}\n",
                           marker, (int)framing->sync_id);
}

static bool answers_sync(const QgaFraming *framing)
{
    g_autoptr(json_object) answer = json_read(framing->line->str, framing->line->len, NULL);
    return framing->sync_id != 0 && json_member_int(answer, "return", 0) == framing->sync_id;
}

/* Adds bytes to the present line. While we synchronise, a marker discards what came before it. */
static void take(QgaFraming *framing, const char *data, size_t size)
{
    const char *last_marker = memrchr(data, marker, size);
    if (last_marker && !framing->synchronised) {
        drop_line(framing);
        framing->after_marker = true;
        size -= last_marker + 1 - data;
        data = last_marker + 1;
    }

    if (!framing->line)
        framing->line = g_string_new(NULL);
    if (framing->synchronised || framing->line->len + size <= MAX_SYNC_ANSWER_BYTES)
        g_string_append_len(framing->line, data, (gssize)size);
    else
        framing->after_marker = false;
}

static QgaFramingEvent end_line(QgaFraming *framing)
{
    framing->line_is_complete = true;
    if (framing->synchronised) {
        const bool is_blank = strspn(framing->line->str, " \r") == framing->line->len;
        return is_blank ? QGA_FRAMING_NEEDS_MORE : QGA_FRAMING_LINE;
    }

    framing->synchronised = framing->after_marker && answers_sync(framing);
    framing->after_marker = false;
    return framing->synchronised ? QGA_FRAMING_SYNCHRONISED : QGA_FRAMING_NEEDS_MORE;
}

QgaFramingEvent qga_framing_feed(QgaFraming *framing, const char **data, size_t *size)
{
    QgaFramingEvent event = QGA_FRAMING_NEEDS_MORE;

    while (*size > 0 && event == QGA_FRAMING_NEEDS_MORE) {
        const char *newline = memchr(*data, '\n', *size);
        const size_t length = newline ? (size_t)(newline - *data) : *size;
        const size_t consumed = length + (newline != NULL);

        if (framing->line_is_complete)
            drop_line(framing);
        take(framing, *data, length);
        *data += consumed;
        *size -= consumed;
        if (!framing->synchronised)
            framing->dropped += consumed;

        /* An earlier client's last reply may itself be as long as the limit, so twice as much may
         * be dropped. */
        if (framing->line->len > MAX_REPLY_BYTES || framing->dropped > 2 * (size_t)MAX_REPLY_BYTES)
            return QGA_FRAMING_TOO_LONG;
        if (newline)
            event = end_line(framing);
    }
    return event;
}
