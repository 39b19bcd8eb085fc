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
} ReceivedAnswer;

typedef void (*ReceivedAnswerFunc)(const ReceivedAnswer *received, void *data);

/* What a neighbour entry says by itself. now is the loop's time. Returns false if the entry has no
 * MAC, or if the kernel has asked for it and had no answer yet. */
bool received_answer_from_neighbour(const Neighbour *entry, int64_t now, ReceivedAnswer *received);

/* Says that the neighbour table has no MAC for the address. age_error is the most by which the age
 * of an entry in that table is overstated. */
ReceivedAnswer received_answer_no_neighbour(const Mac *mac, const Address *address, int64_t now,
                                            int64_t age_error);
