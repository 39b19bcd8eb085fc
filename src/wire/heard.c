/* An answer to a question, with what tells whose it is. */
#include "wire/heard.h"

bool heard_from_entry(const Neighbour *entry, int64_t now, Heard *heard)
{
    const bool is_trusted = entry->state == NEIGHBOUR_REACHABLE;

    *heard = (Heard){
        .answer.kind = is_trusted ? ANSWER_ENTRY_TRUSTED : ANSWER_ENTRY_UNSURE,
        .answer.mac = entry->mac,
        .answer.address = entry->address,
        .answer.confirmed_at = now - entry->age,
        .confirmed_on_host = entry->confirmed,
    };
    return is_trusted || entry->state == NEIGHBOUR_STALE;
}

Heard heard_no_entry(const Mac *mac, const Address *address, int64_t now, int64_t age_error)
{
    return (Heard){ .answer = { ANSWER_NO_ENTRY, *mac, *address, now - age_error } };
}
