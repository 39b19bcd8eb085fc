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
    Standing standing;
    bool granted;       /* by DHCP */
    bool only_answered; /* the guest has not spoken from it */
    int64_t due;        /* when its check ends or its lease runs out; 0 is never */
} Claim;

/* Zeroed, it is empty. */
typedef struct {
    Claim claims[MAX_CLAIMS]; /* the likeliest first */
    unsigned count;

    Sighting requests[MAX_REQUESTS]; /* a ring */
    unsigned next_request;
} Claims;

/* These two give true if an address or a standing has changed. */
bool claims_apply(Claims *claims, const Sighting *sighting, int64_t now);
bool claims_advance(Claims *claims, int64_t now);

/* The claim's own standing, unless the others put it in doubt. */
Standing claims_standing(const Claims *claims, const Claim *claim);

/* When claims_advance() next has something to do; INT64_MAX if never. */
int64_t claims_next_due(const Claims *claims);
