/* The addresses that a NIC's frames have shown in this boot. */
#include "wire/claims.h"

#include "loop/loop.h"

#include <string.h>

/* A guest waits a second for objections, on a timer that Linux lets ring up to 80 ms late. */
#define DUPLICATE_CHECK_TIME MILLISECONDS(1100)

static Claim *find(Claims *claims, const Address *address)
{
    for (unsigned i = 0; i < claims->count; i++) {
        if (address_equal(&claims->claims[i].address, address))
            return &claims->claims[i];
    }
    return NULL;
}

static void drop(Claims *claims, Claim *claim)
{
    const Claim *end = claims->claims + --claims->count;
    memmove(claim, claim + 1, (end - claim) * sizeof *claim);
}

static bool withdraw(Claims *claims, const Address *address)
{
    Claim *claim = find(claims, address);
    if (claim)
        drop(claims, claim);
    return claim != NULL;
}

/* A guest that proxies for a whole network must not push out its own lease. */
static void make_room(Claims *claims)
{
    if (claims->count < MAX_CLAIMS)
        return;

    Claim *victim = &claims->claims[MAX_CLAIMS - 1];
    while (victim->granted && victim > claims->claims)
        victim--;
    drop(claims, victim);
}

static void put_first(Claims *claims, const Claim *claim)
{
    withdraw(claims, &claim->address);
    make_room(claims);
    memmove(claims->claims + 1, claims->claims, claims->count++ * sizeof *claim);
    claims->claims[0] = *claim;
}

static void put_last(Claims *claims, const Claim *claim)
{
    make_room(claims);
    claims->claims[claims->count++] = *claim;
}

static bool apply_use(Claims *claims, const Address *address)
{
    const Claim *known = find(claims, address);

    /* A tentative one stays so: an optimistic guest speaks before its check has ended. */
    if (known && known->standing != STANDING_DUPLICATE && !known->only_answered)
        return false;

    put_first(claims, &(Claim){ .address = *address, .standing = STANDING_CURRENT });
    return true;
}

static bool apply_answer(Claims *claims, const Address *address)
{
    const Claim *known = find(claims, address);
    if (known && known->standing != STANDING_DUPLICATE)
        return false;

    withdraw(claims, address);
    put_last(claims,
             &(Claim){ .address = *address, .standing = STANDING_CURRENT, .only_answered = true });
    return true;
}

static bool apply_probe(Claims *claims, const Address *address, int64_t now)
{
    const Claim claim = {
        .address = *address,
        .standing = STANDING_TENTATIVE,
        .due = now + DUPLICATE_CHECK_TIME,
    };

    put_first(claims, &claim);
    return true;
}

static bool apply_objection(Claims *claims, const Address *address)
{
    Claim *claim = find(claims, address);
    if (!claim || claim->standing != STANDING_TENTATIVE)
        return false;

    claim->standing = STANDING_DUPLICATE;
    claim->due = 0;
    return true;
}

static Sighting *find_request(Claims *claims, uint32_t transaction)
{
    for (unsigned i = 0; i < MAX_REQUESTS; i++) {
        Sighting *request = &claims->requests[i];
        if (request->kind == SIGHTING_REQUEST && request->transaction == transaction)
            return request;
    }
    return NULL;
}

static void note_request(Claims *claims, const Sighting *sighting)
{
    Sighting *request = find_request(claims, sighting->transaction);

    if (!request)
        request = &claims->requests[claims->next_request++ % MAX_REQUESTS];
    *request = *sighting;
}

/* Anyone on the network can send a reply. Like the guest, take only the one that it waits for. */
static bool apply_reply(Claims *claims, const Sighting *reply, int64_t now)
{
    Sighting *request = find_request(claims, reply->transaction);
    if (!request)
        return false;

    const Address wanted = request->address;
    const bool wants_any = address_unusable_kind(&wanted) != NULL;
    if (reply->kind == SIGHTING_GRANT && !wants_any && !address_equal(&wanted, &reply->address))
        return false;

    *request = (Sighting){ 0 };
    if (reply->kind == SIGHTING_REFUSAL)
        return withdraw(claims, &wanted);

    const Claim claim = {
        .address = reply->address,
        .standing = STANDING_CURRENT,
        .granted = true,
        .due = reply->lease_time ? now + SECONDS(reply->lease_time) : 0,
    };
    Claim *known = find(claims, &claim.address);
    if (known && known->granted && known->address.prefix == claim.address.prefix) {
        known->due = claim.due;
        return false;
    }
    put_first(claims, &claim);
    return true;
}

bool claims_apply(Claims *claims, const Sighting *sighting, int64_t now)
{
    switch (sighting->kind) {
    case SIGHTING_USE:
        return apply_use(claims, &sighting->address);
    case SIGHTING_ANSWER:
        return apply_answer(claims, &sighting->address);
    case SIGHTING_PROBE:
        return apply_probe(claims, &sighting->address, now);
    case SIGHTING_OBJECTION:
        return apply_objection(claims, &sighting->address);
    case SIGHTING_REQUEST:
        note_request(claims, sighting);
        return false;
    case SIGHTING_GRANT:
    case SIGHTING_REFUSAL:
        return apply_reply(claims, sighting, now);
    case SIGHTING_WITHDRAWAL:
        return withdraw(claims, &sighting->address);
    }
    return false;
}

bool claims_advance(Claims *claims, int64_t now)
{
    bool changed = false;

    for (unsigned i = claims->count; i-- > 0;) {
        Claim *claim = &claims->claims[i];
        if (claim->due == 0 || claim->due > now)
            continue;

        changed = true;
        claim->due = 0;
        if (claim->standing == STANDING_TENTATIVE)
            claim->standing = STANDING_CURRENT;
        else
            drop(claims, claim);
    }
    return changed;
}

static bool are_of_a_kind(const Address *a, const Address *b)
{
    return a->family == b->family && address_is_link_local(a) == address_is_link_local(b);
}

/* Nothing in an answer tells a proxy from an owner. But it is all that a quiet guest shows of a
 * static address, so it is believed for as long as it stands alone. */
Standing claims_standing(const Claims *claims, const Claim *claim)
{
    for (unsigned i = 0; claim->only_answered && i < claims->count; i++) {
        const Claim *other = &claims->claims[i];
        if (other != claim && other->standing == STANDING_CURRENT &&
            are_of_a_kind(&other->address, &claim->address))
            return STANDING_PROXIED;
    }
    return claim->standing;
}

int64_t claims_next_due(const Claims *claims)
{
    int64_t soonest = INT64_MAX;

    for (unsigned i = 0; i < claims->count; i++) {
        if (claims->claims[i].due != 0)
            soonest = MIN(soonest, claims->claims[i].due);
    }
    return soonest;
}
