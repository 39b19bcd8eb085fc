/* What the reporters of one wait's VMs share: the way to the caller, the time at which the wait
 * began, and the addresses that have been reported so far. */
#pragma once

#include "engine/event-queue.h"
#include "engine/request.h"
#include "engine/vm-result.h"
#include "loop/loop.h"

typedef struct {
    Loop *loop;
    const GuestipRequest *request;
    EventQueue *events;
    int64_t began;
    size_t next_serial;         /* each VM of the wait gets a number, which its events carry */
    GHashTable *address_owners; /* maps a reported address, as text, to the VM that had it first */
} WaitReporter;

void wait_reporter_init(WaitReporter *reporter, Loop *loop, const GuestipRequest *request,
                        EventQueue *events);
void wait_reporter_clear(WaitReporter *reporter);

uint64_t wait_reporter_elapsed_ms(const WaitReporter *reporter);

/* Records the result's addresses as those of the VM with this serial. If another VM has one of them
 * already, the result gains a warning. Such VMs are usually clones that share a machine id or a
 * static address. */
void wait_reporter_record_addresses(WaitReporter *reporter, size_t serial, GuestipResult *result);

/* Forgets the addresses of that VM's earlier result, which may be NULL. */
void wait_reporter_release_addresses(WaitReporter *reporter, size_t serial,
                                     const GuestipResult *result);
