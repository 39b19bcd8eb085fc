/* The addresses that a NIC's frames have shown in this boot. No I/O, and no clock of its own: times
 * are the loop's. */
#pragma once

#include "core/observation.h"
#include "wire/frame.h"

enum {
    MAX_CLAIMS = 64,  /* past it, a new address pushes out the least likely one */
    MAX_REQUESTS = 8, /* DHCP exchanges at a time; a guest has one for each VLAN */
};

typedef struct {
    Address address;

    /* Current if the guest has just spoken from it; presumed if it did earlier, or the address was
     * granted or passed its check for duplicates; unproven if the guest has only answered for it,
     * as a proxy would. */
    AddressValidity validity;
    bool granted; /* by DHCP */
    int64_t due;  /* when its check ends or its lease runs out; 0 is never */
    int64_t current_until;
    VlanTags tags;
} Claim;

/* Zeroed, it is empty. */
typedef struct {
    Claim claims[MAX_CLAIMS]; /* the likeliest first */
    unsigned count;

    Sighting requests[MAX_REQUESTS]; /* a ring */
    unsigned next_request;
} Claims;

/* These two give true if an address or a validity has changed. */
bool claims_apply(Claims *claims, const Sighting *sighting, int64_t now);
bool claims_advance(Claims *claims, int64_t now);

/* NULL if there is none. */
const Claim *claims_find(const Claims *claims, const Address *address);

/* When claims_advance() next has something to do; INT64_MAX if never. */
int64_t claims_next_due(const Claims *claims);
