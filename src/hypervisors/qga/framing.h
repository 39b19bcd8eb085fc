/* Picking replies out of an agent's byte stream, which has no sessions: it can start with what an
 * earlier client left, and a reply can stop halfway when the agent restarts. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    QGA_FRAMING_NEEDS_MORE,
    QGA_FRAMING_SYNCHRONISED,
    QGA_FRAMING_LINE, /* in framing.line, until the next call */
    QGA_FRAMING_TOO_LONG,
} QgaFramingEvent;

/* It starts as zeros: not synchronised. */
typedef struct {
    bool synchronised;
    int64_t sync_id;
    bool after_marker;
    bool line_is_complete;
    size_t dropped;
    GString *line;
} QgaFraming;

void qga_framing_clear(QgaFraming *framing);

/* Drops all that comes before the answer to the request that it returns. */
char *qga_framing_begin_sync(QgaFraming *framing);

/* Consumes bytes up to the first event. */
QgaFramingEvent qga_framing_feed(QgaFraming *framing, const char **data, size_t *size);
