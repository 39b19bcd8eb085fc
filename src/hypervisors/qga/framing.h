/* Picking replies out of the byte stream from a guest agent.
 *
 * The stream has no sessions. It can start with what an earlier client left unread, and a reply can
 * stop halfway when the agent restarts. So a client first synchronises: it sends
 * guest-sync-delimited with a random id, and drops everything until that id comes back. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    QGA_FRAMING_NEEDS_MORE,
    QGA_FRAMING_SYNCHRONISED,
    QGA_FRAMING_LINE, /* the reply is in `line`, until the next call */
    QGA_FRAMING_TOO_LONG,
} QgaFramingEvent;

/* Initialise it with zeros, which means not synchronised. */
typedef struct {
    bool synchronised;
    int64_t sync_id;
    bool after_marker; /* the 0xFF byte that starts an answer to a sync request has come */
    bool line_is_complete;
    size_t dropped; /* bytes that were discarded while synchronising */
    GString *line;
} QgaFraming;

void qga_framing_clear(QgaFraming *framing);

/* Returns a new request to synchronise, for the caller to send. From now on, all that comes before
 * the answer to that request is dropped. */
char *qga_framing_begin_sync(QgaFraming *framing);

/* Consumes bytes up to the first event, and moves *data and *size past them. */
QgaFramingEvent qga_framing_feed(QgaFraming *framing, const char **data, size_t *size);
