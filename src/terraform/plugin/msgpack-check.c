/* Walks over MessagePack without building anything, and counts what it declares. */
#include "terraform/plugin/msgpack-check.h"

/* What follows the first byte of a value: perhaps a length, and then bytes or further values. */
typedef struct {
    uint8_t length_size; /* the size of the length in bytes; if it is 0, the length is 1 */
    uint8_t bytes_each;  /* how many bytes follow for each unit of the length */
    uint8_t values_each; /* how many values follow for each unit of the length */
    uint8_t extra;       /* how many bytes follow whatever the length */
} MsgpackLayout;

static MsgpackLayout layout_of(uint8_t first)
{
    if (first >= 0x80 && first <= 0x8f) /* fixmap */
        return (MsgpackLayout){ .values_each = 2 * (first & 0x0f) };
    if (first >= 0x90 && first <= 0x9f) /* fixarray */
        return (MsgpackLayout){ .values_each = first & 0x0f };
    if (first >= 0xa0 && first <= 0xbf) /* fixstr */
        return (MsgpackLayout){ .extra = first & 0x1f };
    if (first >= 0xc4 && first <= 0xc6) /* bin */
        return (MsgpackLayout){ 1 << (first - 0xc4), .bytes_each = 1 };
    if (first >= 0xc7 && first <= 0xc9) /* ext */
        return (MsgpackLayout){ 1 << (first - 0xc7), .bytes_each = 1, .extra = 1 };
    if (first >= 0xca && first <= 0xd3) /* float, uint and int */
        return (MsgpackLayout){ .extra = 1 << (first & 3) };
    if (first >= 0xd4 && first <= 0xd8) /* fixext */
        return (MsgpackLayout){ .extra = 1 + (1 << (first - 0xd4)) };
    if (first >= 0xd9 && first <= 0xdb) /* str */
        return (MsgpackLayout){ 1 << (first - 0xd9), .bytes_each = 1 };
    if (first >= 0xdc && first <= 0xdf) /* array and map */
        return (MsgpackLayout){ 2 << (first & 1), .values_each = first >= 0xde ? 2 : 1 };
    return (MsgpackLayout){ 0 };
}

bool tf_msgpack_is_complete(const uint8_t *bytes, size_t size)
{
    uint64_t at = 0;

    for (uint64_t n_awaited = 1; n_awaited > 0; n_awaited--) {
        /* Each value that is still to come takes at least one byte. */
        if (at + n_awaited > size)
            return false;

        const MsgpackLayout layout = layout_of(bytes[at++]);
        uint64_t length = layout.length_size ? 0 : 1;
        if (at + layout.length_size > size)
            return false;
        for (unsigned i = 0; i < layout.length_size; i++)
            length = length << 8 | bytes[at++];
        at += length * layout.bytes_each + layout.extra;
        n_awaited += length * layout.values_each;
    }
    return at == size;
}
