/* The addresses that a NIC's frames have shown in this boot. */
#include "wire/claims.h"

#include "loop/loop.h"

#include <string.h>

/* A guest waits a second for objections, on a timer that Linux lets ring up to 80 ms late. */
#define DUPLICATE_CHECK_TIME MILLISECONDS(1100)

/* A guest drops an address without a word, so a frame shows only that it had it just then. */
#define USE_LIFE SECONDS(1)

const Claim *claims_find(const Claims *claims, const Address *address)
{
    for (unsigned i = 0; i < claims->count; i++) {
        if (address_equal(&claims->claims[i].address, address))
            return &claims->claims[i];
    }
    return NULL;
}

static Claim *find(Claims *claims, const Address *address)
{
    return (Claim *)claims_find(claims, address);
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

static Claim claim_of(const Sighting *sighting, AddressValidity validity)
{
    return (Claim){ .address = sighting->address, .validity = validity, .tags = sighting->tags };
}

static bool apply_use(Claims *claims, const Sighting *sighting, int64_t now)
{
    Claim *known = find(claims, &sighting->address);

    if (known && validity_counts(known->validity)) {
        const bool changed = known->validity != VALIDITY_CURRENT;
        known->validity = VALIDITY_CURRENT;
        known->current_until = now + USE_LIFE;
        return changed;
    }
    /* A tentative one stays so: an optimistic guest speaks before its check has ended. */
    if (known && known->validity != VALIDITY_DUPLICATE && known->validity != VALIDITY_UNPROVEN)
        return false;

    Claim claim = claim_of(sighting, VALIDITY_CURRENT);
    claim.current_until = now + USE_LIFE;
    put_first(claims, &claim);
    return true;
}

static bool apply_answer(Claims *claims, const Sighting *sighting)
{
    const Claim *known = find(claims, &sighting->address);
    if (known && known->validity != VALIDITY_DUPLICATE)
        return false;

    const Claim claim = claim_of(sighting, VALIDITY_UNPROVEN);
    withdraw(claims, &claim.address);
    put_last(claims, &claim);
    return true;
}

/* The operating system has taken over, and must show any address of the firmware's anew. */
static bool leave_firmware(Claims *claims)
{
    const unsigned count_before = claims->count;

    for (unsigned i = claims->count; i-- > 0;) {
        if (claims->claims[i].validity == VALIDITY_FIRMWARE)
            drop(claims, &claims->claims[i]);
    }
    return claims->count != count_before;
}

/* An operating system checks its link-local address as soon as the link is up, DHCP or not. */
static bool apply_probe(Claims *claims, const Sighting *sighting, int64_t now)
{
    Claim claim = claim_of(sighting, VALIDITY_TENTATIVE);

    claim.due = now + DUPLICATE_CHECK_TIME;
    leave_firmware(claims);
    put_first(claims, &claim);
    return true;
}

static bool apply_objection(Claims *claims, const Address *address)
{
    Claim *claim = find(claims, address);
    if (!claim || claim->validity != VALIDITY_TENTATIVE)
        return false;

    claim->validity = VALIDITY_DUPLICATE;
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

static bool apply_request(Claims *claims, const Sighting *sighting)
{
    Sighting *request = find_request(claims, sighting->transaction);

    if (!request)
        request = &claims->requests[claims->next_request++ % MAX_REQUESTS];
    *request = *sighting;
    return !sighting->is_firmware && leave_firmware(claims);
}

/* Anyone on the network can send a reply. Like the guest, take only the one that it waits for. */
static bool apply_reply(Claims *claims, const Sighting *reply, int64_t now)
{
    Sighting *request = find_request(claims, reply->transaction);
    if (!request)
        return false;

    const Address wanted = request->address;
    const VlanTags tags = request->tags;
    const AddressValidity validity = request->is_firmware ? VALIDITY_FIRMWARE : VALIDITY_PRESUMED;
    const bool wants_any = address_unusable_kind(&wanted) != NULL;
    if (reply->kind == SIGHTING_GRANT && !wants_any && !address_equal(&wanted, &reply->address))
        return false;

    *request = (Sighting){ 0 };
    if (reply->kind == SIGHTING_REFUSAL)
        return withdraw(claims, &wanted);

    const Claim claim = {
        .address = reply->address,
        .validity = validity,
        .tags = tags,
        .granted = true,
        .due = reply->lease_time ? now + SECONDS(reply->lease_time) : 0,
    };
    Claim *known = find(claims, &claim.address);
    if (known && known->granted && known->address.prefix == claim.address.prefix &&
        validity_counts(known->validity) == validity_counts(validity)) {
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
        return apply_use(claims, sighting, now);
    case SIGHTING_ANSWER:
        return apply_answer(claims, sighting);
    case SIGHTING_PROBE:
        return apply_probe(claims, sighting, now);
    case SIGHTING_OBJECTION:
        return apply_objection(claims, &sighting->address);
    case SIGHTING_REQUEST:
        return apply_request(claims, sighting);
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
        if (claim->validity == VALIDITY_CURRENT && claim->current_until <= now) {
            claim->validity = VALIDITY_PRESUMED;
            changed = true;
        }
        if (claim->due == 0 || claim->due > now)
            continue;

        changed = true;
        claim->due = 0;
        if (claim->validity == VALIDITY_TENTATIVE)
            claim->validity = VALIDITY_PRESUMED;
        else
            drop(claims, claim);
    }
    return changed;
}

int64_t claims_next_due(const Claims *claims)
{
    int64_t soonest = INT64_MAX;

    for (unsigned i = 0; i < claims->count; i++) {
        const Claim *claim = &claims->claims[i];
        if (claim->due != 0)
            soonest = MIN(soonest, claim->due);
        if (claim->validity == VALIDITY_CURRENT)
            soonest = MIN(soonest, claim->current_until);
    }
    return soonest;
}
