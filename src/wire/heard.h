/* An answer to a question, with what tells whose it is. */
#pragma once

#include "wire/netlink.h"

#include "core/proof.h"

typedef struct {
    Answer answer;

    /* Of a frame: the device that it passed, which is never 0, and whether the host sent it. */
    int device_index;
    bool is_outgoing;

    /* Of a neighbour entry: when it was confirmed, in microseconds since the epoch on its host. */
    int64_t confirmed_on_host;
} Heard;

typedef void (*HeardFunc)(const Heard *heard, void *data);

/* What a neighbour entry says by itself. now is the loop's time. Returns false if the entry has no
 * MAC, or if the kernel has asked for it and had no answer yet. */
bool heard_from_entry(const Neighbour *entry, int64_t now, Heard *heard);

/* Says that the neighbour table has no MAC for the address. age_error is the most by which the age
 * of an entry in that table is overstated. */
Heard heard_no_entry(const Mac *mac, const Address *address, int64_t now, int64_t age_error);
