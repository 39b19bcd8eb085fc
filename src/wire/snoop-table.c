/* The addresses that one NIC's frames have shown since the guest booted. */
#include "wire/snoop-table.h"

#include "loop/loop.h"

#include <string.h>

/* Duplicate address detection takes a second, on a timer that Linux may fire up to 80 ms late. */
#define DUPLICATE_CHECK_TIME MILLISECONDS(1100)

/* A guest sends nothing when it drops an address, so a frame proves the address only for this
 * long. */
#define USE_LIFE SECONDS(1)

const SnoopEntry *snoop_table_find(const SnoopTable *table, const Address *address)
{
    for (unsigned i = 0; i < table->count; i++) {
        if (address_equal(&table->entries[i].address, address))
            return &table->entries[i];
    }
    return NULL;
}

static SnoopEntry *find(SnoopTable *table, const Address *address)
{
    return (SnoopEntry *)snoop_table_find(table, address);
}

static void drop(SnoopTable *table, SnoopEntry *entry)
{
    const SnoopEntry *end = table->entries + --table->count;
    memmove(entry, entry + 1, (end - entry) * sizeof *entry);
}

static bool withdraw(SnoopTable *table, const Address *address)
{
    SnoopEntry *entry = find(table, address);
    if (entry)
        drop(table, entry);
    return entry != NULL;
}

/* Drops the last entry that DHCP did not grant, if the table is full. A guest that is a proxy for a
 * whole network must not push out its own lease. */
static void make_room(SnoopTable *table)
{
    if (table->count < MAX_SNOOP_ENTRIES)
        return;

    SnoopEntry *last = &table->entries[MAX_SNOOP_ENTRIES - 1];
    while (last->granted && last > table->entries)
        last--;
    drop(table, last);
}

static void put_first(SnoopTable *table, const SnoopEntry *entry)
{
    withdraw(table, &entry->address);
    make_room(table);
    memmove(table->entries + 1, table->entries, table->count++ * sizeof *entry);
    table->entries[0] = *entry;
}

static void put_last(SnoopTable *table, const SnoopEntry *entry)
{
    make_room(table);
    table->entries[table->count++] = *entry;
}

static SnoopEntry entry_of(const FrameEvent *event, AddressValidity validity)
{
    return (SnoopEntry){ .address = event->address, .validity = validity, .tags = event->tags };
}

static bool apply_use(SnoopTable *table, const FrameEvent *event, int64_t now)
{
    SnoopEntry *known = find(table, &event->address);

    if (known && validity_counts(known->validity)) {
        const bool changed = known->validity != VALIDITY_CURRENT;
        known->validity = VALIDITY_CURRENT;
        known->current_until = now + USE_LIFE;
        return changed;
    }
    /* A tentative address stays tentative, since a guest with optimistic duplicate detection (RFC
     * 4429) uses it before the check has ended. The firmware's address stays the firmware's. */
    if (known && known->validity != VALIDITY_DUPLICATE && known->validity != VALIDITY_UNPROVEN)
        return false;

    SnoopEntry entry = entry_of(event, VALIDITY_CURRENT);
    entry.current_until = now + USE_LIFE;
    put_first(table, &entry);
    return true;
}

static bool apply_answer(SnoopTable *table, const FrameEvent *event)
{
    const SnoopEntry *known = find(table, &event->address);
    if (known && known->validity != VALIDITY_DUPLICATE)
        return false;

    const SnoopEntry entry = entry_of(event, VALIDITY_UNPROVEN);
    withdraw(table, &entry.address);
    put_last(table, &entry);
    return true;
}

/* Drops the firmware's addresses, because the operating system has taken over. If that uses the
 * same address, it must show it anew. */
static bool leave_firmware(SnoopTable *table)
{
    const unsigned count_before = table->count;

    for (unsigned i = table->count; i-- > 0;) {
        if (table->entries[i].validity == VALIDITY_FIRMWARE)
            drop(table, &table->entries[i]);
    }
    return table->count != count_before;
}

/* A probe is also a sign that the firmware has ended. An operating system checks its link-local
 * address as soon as the link is up, whether or not it uses DHCP. */
static bool apply_probe(SnoopTable *table, const FrameEvent *event, int64_t now)
{
    SnoopEntry entry = entry_of(event, VALIDITY_TENTATIVE);

    entry.due = now + DUPLICATE_CHECK_TIME;
    leave_firmware(table);
    put_first(table, &entry);
    return true;
}

static bool apply_conflict(SnoopTable *table, const Address *address)
{
    SnoopEntry *entry = find(table, address);
    if (!entry || entry->validity != VALIDITY_TENTATIVE)
        return false;

    entry->validity = VALIDITY_DUPLICATE;
    entry->due = 0;
    return true;
}

static FrameEvent *find_request(SnoopTable *table, uint32_t transaction)
{
    for (unsigned i = 0; i < MAX_DHCP_REQUESTS; i++) {
        FrameEvent *request = &table->requests[i];
        if (request->kind == FRAME_DHCP_REQUEST && request->transaction == transaction)
            return request;
    }
    return NULL;
}

static bool apply_request(SnoopTable *table, const FrameEvent *event)
{
    FrameEvent *request = find_request(table, event->transaction);

    if (!request)
        request = &table->requests[table->next_request++ % MAX_DHCP_REQUESTS];
    *request = *event;
    return !event->is_firmware && leave_firmware(table);
}

/* Anyone on the network can send a DHCP reply. Like the guest, we take only the first reply to a
 * request that the guest has sent. */
static bool apply_reply(SnoopTable *table, const FrameEvent *reply, int64_t now)
{
    FrameEvent *request = find_request(table, reply->transaction);
    if (!request)
        return false;

    const Address wanted = request->address;
    const VlanTags tags = request->tags;
    const AddressValidity validity = request->is_firmware ? VALIDITY_FIRMWARE : VALIDITY_PRESUMED;
    const bool wants_any = address_unusable_kind(&wanted) != NULL;
    if (reply->kind == FRAME_DHCP_ACK && !wants_any && !address_equal(&wanted, &reply->address))
        return false;

    *request = (FrameEvent){ 0 };
    if (reply->kind == FRAME_DHCP_NAK)
        return withdraw(table, &wanted);

    const SnoopEntry entry = {
        .address = reply->address,
        .validity = validity,
        .tags = tags,
        .granted = true,
        .due = reply->lease_time ? now + SECONDS(reply->lease_time) : 0,
    };
    SnoopEntry *known = find(table, &entry.address);
    if (known && known->granted && known->address.prefix == entry.address.prefix &&
        validity_counts(known->validity) == validity_counts(validity)) {
        known->due = entry.due;
        return false;
    }
    put_first(table, &entry);
    return true;
}

bool snoop_table_apply(SnoopTable *table, const FrameEvent *event, int64_t now)
{
    switch (event->kind) {
    case FRAME_ADDRESS_USED:
        return apply_use(table, event, now);
    case FRAME_ADDRESS_ANSWERED:
        return apply_answer(table, event);
    case FRAME_DAD_PROBE:
        return apply_probe(table, event, now);
    case FRAME_DAD_CONFLICT:
        return apply_conflict(table, &event->address);
    case FRAME_DHCP_REQUEST:
        return apply_request(table, event);
    case FRAME_DHCP_ACK:
    case FRAME_DHCP_NAK:
        return apply_reply(table, event, now);
    case FRAME_DHCP_RELEASE:
        return withdraw(table, &event->address);
    }
    return false;
}

bool snoop_table_advance(SnoopTable *table, int64_t now)
{
    bool changed = false;

    for (unsigned i = table->count; i-- > 0;) {
        SnoopEntry *entry = &table->entries[i];
        if (entry->validity == VALIDITY_CURRENT && entry->current_until <= now) {
            entry->validity = VALIDITY_PRESUMED;
            changed = true;
        }
        if (entry->due == 0 || entry->due > now)
            continue;

        changed = true;
        entry->due = 0;
        if (entry->validity == VALIDITY_TENTATIVE)
            entry->validity = VALIDITY_PRESUMED;
        else
            drop(table, entry);
    }
    return changed;
}

int64_t snoop_table_next_due(const SnoopTable *table)
{
    int64_t soonest = INT64_MAX;

    for (unsigned i = 0; i < table->count; i++) {
        const SnoopEntry *entry = &table->entries[i];
        if (entry->due != 0)
            soonest = MIN(soonest, entry->due);
        if (entry->validity == VALIDITY_CURRENT)
            soonest = MIN(soonest, entry->current_until);
    }
    return soonest;
}
