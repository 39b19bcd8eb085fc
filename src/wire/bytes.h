/* A view of untrusted bytes, for parsing frames. Every read goes through bytes_take(), which is the
 * only place where bounds are checked. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

/* Moves the first size bytes of `from` into `part`. Returns false if there are not that many. */
static inline bool bytes_take(Bytes *from, size_t size, Bytes *part)
{
    if (size > from->size)
        return false;

    *part = (Bytes){ from->data, size };
    *from = (Bytes){ from->data + size, from->size - size };
    return true;
}

static inline bool bytes_skip(Bytes *from, size_t size)
{
    Bytes skipped;
    return bytes_take(from, size, &skipped);
}

/* Takes size bytes and copies them into value, such as a protocol's header. The bytes need not be
 * aligned. */
static inline bool bytes_read(Bytes *from, void *value, size_t size)
{
    Bytes part;
    if (!bytes_take(from, size, &part))
        return false;

    memcpy(value, part.data, size);
    return true;
}
