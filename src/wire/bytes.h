/* A view of untrusted bytes. Every read goes through bytes_take(), the one check of bounds. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

/* Splits the first size bytes off from into part, if there are that many. */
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

/* Copies into a value that needs no alignment of them, such as a protocol's header. */
static inline bool bytes_read(Bytes *from, void *value, size_t size)
{
    Bytes part;
    if (!bytes_take(from, size, &part))
        return false;

    memcpy(value, part.data, size);
    return true;
}
