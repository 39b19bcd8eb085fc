/* Picking replies out of an agent's byte stream, which has no sessions: it can start with what an
 * earlier client left, and a reply can stop halfway when the agent restarts. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    FRAMING_NEEDS_MORE,
    FRAMING_SYNCHRONISED,
    FRAMING_LINE, /* in framing.line, until the next call */
    FRAMING_TOO_LONG,
} FramingEvent;

/* It starts as zeros: not synchronised. */
typedef struct {
    bool synchronised;
    int64_t sync_id;
    bool after_marker;
    bool line_is_complete;
    size_t dropped;
    GString *line;
} Framing;

void framing_clear(Framing *framing);

/* Drops all that comes before the answer to the request that it returns. */
char *framing_begin_sync(Framing *framing);

/* Consumes bytes up to the first event. */
FramingEvent framing_feed(Framing *framing, const char **data, size_t *size);
