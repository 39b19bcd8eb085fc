/* A guest's answer to a question about an address, together with where it was received. The back
 * end needs that in order to tell which VM has answered, since two VMs can have the same MAC. */
#pragma once

#include "wire/netlink.h"

#include "core/proof.h"

typedef struct {
    Answer answer;

    /* For an answer in a frame, the device that it passed and whether it was outgoing there. For
     * any other answer the index is 0. */
    int device_index;
    bool is_outgoing;

    /* For an answer from a neighbour entry, when the guest last answered the kernel. It is in
     * microseconds since the epoch, by the clock of that kernel's host. */
    int64_t confirmed_on_host;
} ReceivedAnswer;

typedef void (*ReceivedAnswerFunc)(const ReceivedAnswer *received, void *data);

/* Makes an answer of a neighbour entry. now is the event loop's time. Returns false if the entry
 * says nothing, because the kernel has asked for the address and is still waiting. */
bool received_answer_from_neighbour(const Neighbour *entry, int64_t now, ReceivedAnswer *received);

/* Makes the answer that the neighbour table has no MAC for the address. age_error is the most by
 * which that table overstates the age of an entry. */
ReceivedAnswer received_answer_no_neighbour(const Mac *mac, const Address *address, int64_t now,
                                            int64_t age_error);
