/* The limits on what guestip reads from guests, servers and users. Input past a limit is refused
 * with a message that names the limit. */
#pragma once

enum {
    MAX_REPLY_MIB = 16,
    MAX_REPLY_BYTES = MAX_REPLY_MIB * 1024 * 1024,
    MAX_REPLY_DEPTH = 64,
    MAX_INTERFACES = 10000,
    MAX_ADDRESSES = 100000,
    MAX_RULES = 64, /* of a condition; the matcher keeps a set of them in 64 bits */
    MAX_BLOCKS = 256,
};
