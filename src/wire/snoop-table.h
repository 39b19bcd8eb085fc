/* The addresses that a NIC's frames have shown in this boot. No I/O, and no clock of its own: times
 * are the loop's. */
#pragma once

#include "core/observation.h"
#include "wire/frame.h"

enum {
    MAX_SNOOP_ENTRIES = 64, /* past it, a new address pushes out the least likely one */
    MAX_DHCP_REQUESTS = 8,  /* DHCP exchanges at a time; a guest has one for each VLAN */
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
} SnoopEntry;

/* Zeroed, it is empty. */
typedef struct {
    SnoopEntry entries[MAX_SNOOP_ENTRIES]; /* the likeliest first */
    unsigned count;

    FrameEvent requests[MAX_DHCP_REQUESTS]; /* a ring */
    unsigned next_request;
} SnoopTable;

/* These two give true if an address or a validity has changed. */
bool snoop_table_apply(SnoopTable *table, const FrameEvent *event, int64_t now);
bool snoop_table_advance(SnoopTable *table, int64_t now);

/* NULL if there is none. */
const SnoopEntry *snoop_table_find(const SnoopTable *table, const Address *address);

/* When snoop_table_advance() next has something to do; INT64_MAX if never. */
int64_t snoop_table_next_due(const SnoopTable *table);
