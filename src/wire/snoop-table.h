/* The addresses that one NIC's frames have shown since the guest booted, much like the table that a
 * switch builds by DHCP snooping. It does no I/O and reads no clock: each `now` is the event loop's
 * time. */
#pragma once

#include "core/observation.h"
#include "wire/frame.h"

enum {
    MAX_SNOOP_ENTRIES = 64, /* beyond this, a new address replaces the least likely one */
    MAX_DHCP_REQUESTS = 8,  /* exchanges at a time; a guest has one for each VLAN */
};

typedef struct {
    Address address;

    /* The address is current if the guest has sent from it within the last second. It is presumed
     * if the guest did so earlier, if DHCP granted it, or if it passed IPv6's duplicate address
     * detection. It is unproven if the guest has only answered for it, as a proxy would. */
    AddressValidity validity;
    bool granted; /* by DHCP */
    int64_t due;  /* when duplicate detection ends or the lease runs out; 0 is never */
    int64_t current_until;
    VlanTags tags;
} SnoopEntry;

/* A table that is all zeros is empty. */
typedef struct {
    SnoopEntry entries[MAX_SNOOP_ENTRIES]; /* the likeliest first */
    unsigned count;

    FrameEvent requests[MAX_DHCP_REQUESTS]; /* the latest unanswered DHCP requests, as a ring */
    unsigned next_request;
} SnoopTable;

/* Updates the table from one frame. Returns whether an address or a validity has changed. */
bool snoop_table_apply(SnoopTable *table, const FrameEvent *event, int64_t now);

/* Makes the changes that time alone brings, such as a lease running out. Returns whether an
 * address or a validity has changed. */
bool snoop_table_advance(SnoopTable *table, int64_t now);

/* Gives the entry for that address, or NULL. */
const SnoopEntry *snoop_table_find(const SnoopTable *table, const Address *address);

/* When snoop_table_advance() will next have something to do, or INT64_MAX if never. */
int64_t snoop_table_next_due(const SnoopTable *table);
