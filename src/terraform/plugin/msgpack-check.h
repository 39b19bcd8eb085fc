/* Checks MessagePack before msgpack-c reads it. That library allocates room for as many items as a
 * list declares, before it has seen any of them, so five bytes could make it ask for 96 GiB. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Tells whether the bytes are exactly one value, with every item and byte that it declares. This
 * allocates nothing, and its time is linear in the size. */
bool tf_msgpack_is_complete(const uint8_t *bytes, size_t size);
