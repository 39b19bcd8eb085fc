/* Makes answers from what a neighbour table has, or lacks, for an address. */
#include "wire/received-answer.h"

bool received_answer_from_neighbour(const Neighbour *entry, int64_t now, ReceivedAnswer *received)
{
    const bool is_trusted = entry->state == NEIGHBOUR_REACHABLE;

    *received = (ReceivedAnswer){
        .answer.kind = is_trusted ? ANSWER_ENTRY_TRUSTED : ANSWER_ENTRY_UNSURE,
        .answer.mac = entry->mac,
        .answer.address = entry->address,
        .answer.confirmed_at = now - entry->age,
        .confirmed_on_host = entry->confirmed,
    };
    return is_trusted || entry->state == NEIGHBOUR_STALE;
}

ReceivedAnswer received_answer_no_neighbour(const Mac *mac, const Address *address, int64_t now,
                                            int64_t age_error)
{
    return (ReceivedAnswer){ .answer = { ANSWER_NO_ENTRY, *mac, *address, now - age_error } };
}
