/* Picking replies out of an agent's byte stream. */
#include "hypervisors/qga/framing.h"
#include "support.h"
#include "util/input-limits.h"

/* Feeds the stream in random pieces, and gives the lines that came out, joined by '|'. */
static char *read_lines(QgaFraming *framing, const GString *stream, GRand *random)
{
    GString *lines = g_string_new(NULL);

    for (size_t offset = 0; offset < stream->len;) {
        const char *data = stream->str + offset;
        const size_t wanted = g_rand_int_range(random, 1, 40);
        size_t size = MIN(wanted, stream->len - offset);

        offset += size;
        while (size > 0) {
            if (qga_framing_feed(framing, &data, &size) == QGA_FRAMING_LINE)
                g_string_append_printf(lines, "%s|", framing->line->str);
        }
    }
    return g_string_free(lines, false);
}

static void append_leftovers(GString *stream, int64_t sync_id, GRand *random)
{
    g_autofree char *unmarked = g_strdup_printf("\n{\"return\": %d}\n", (int)sync_id);
    g_autofree char *long_line = g_strnfill(1000, 'x');
    const char *const pieces[] = {
        "\xff{\"return\": 0}\n", "{\"return\": [{\"na", "\xff\xff[", "\n", unmarked, long_line,
    };

    for (int i = g_rand_int_range(random, 0, 8); i > 0; i--)
        g_string_append(stream, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
}

static void test_only_what_follows_our_sync_is_read(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);

    for (int round = 0; round < 3000; round++) {
        QgaFraming framing = { 0 };
        g_free(qga_framing_begin_sync(&framing));

        g_autoptr(GString) stream = g_string_new(NULL);
        append_leftovers(stream, framing.sync_id, random);
        g_string_append_printf(stream, "\xff{\"return\": %d}\none\n\r\ntwo\nthr",
                               (int)framing.sync_id);

        g_autofree char *lines = read_lines(&framing, stream, random);
        g_assert_cmpstr(lines, ==, "one|two|");
        qga_framing_clear(&framing);
    }
}

static QgaFramingEvent feed_line_of(size_t length)
{
    QgaFraming framing = { .synchronised = true };
    g_autofree char *line = g_strnfill(length + 1, 'x');
    const char *data = line;
    size_t size = length + 1;

    line[length] = '\n';
    const QgaFramingEvent event = qga_framing_feed(&framing, &data, &size);
    qga_framing_clear(&framing);
    return event;
}

static void test_limit(void)
{
    g_assert_cmpint(feed_line_of(MAX_REPLY_BYTES), ==, QGA_FRAMING_LINE);
    g_assert_cmpint(feed_line_of(MAX_REPLY_BYTES + 1), ==, QGA_FRAMING_TOO_LONG);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/framing/leftovers", test_only_what_follows_our_sync_is_read);
    g_test_add_func("/framing/limit", test_limit);
    return g_test_run();
}
