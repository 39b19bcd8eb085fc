/* The agent calls that one libvirt daemon may still be busy with, as all of a user's guestip
 * processes on this machine share them.
 *
 * The daemon has 20 workers for all its clients. A call to an agent that has hung keeps one until
 * the agent goes on, even after the caller has exited. Each further call to that VM keeps another
 * for 30 s, while it waits for the first. libvirt cannot cancel a call, and does not say which VMs
 * have one. Its two ways to limit a call's time both leave a mark on the domain.
 *
 * So a call is entered here before it is made, and struck out when it returns. The entry of a
 * process that did not wait for that stays. A VM's *first* entry lasts until a later call shows
 * that the VM is free. A *repeat*, made while there is a first, lasts as long as libvirt lets it
 * wait. The ledger's size is what keeps workers free for others. */
#pragma once

#include <libvirt/libvirt.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    N_ORDINARY_ENTRIES = 12,
    N_RESERVED_ENTRIES = 2,
    N_REPEAT_ENTRIES = 4,
    N_LEDGER_ENTRIES = N_ORDINARY_ENTRIES + N_RESERVED_ENTRIES + N_REPEAT_ENTRIES,
};

/* Any thread may use it. Times are g_get_monotonic_time()'s, which all processes share. */
typedef struct CallLedger CallLedger;

typedef struct {
    char uuid[VIR_UUID_STRING_BUFLEN];
    bool may_use_reserve;
    int64_t wanted_since;

    /* Set when it is entered. */
    int entry;
    int64_t began; /* 0 until then */
} LedgerCall;

typedef enum {
    ADMISSION_GRANTED,
    ADMISSION_LATER,     /* calls that may soon end are in the way */
    ADMISSION_VM_HANGS,  /* earlier calls to this VM have had no answer */
    ADMISSION_HOST_FULL, /* too many calls to other VMs have had none */
} Admission;

/* The ledger of the daemon at uri. It is this process's alone if uri is NULL, or if there is no
 * shared memory to be had. */
CallLedger *call_ledger_open(const char *uri);
CallLedger *call_ledger_ref(CallLedger *ledger);
void call_ledger_unref(CallLedger *ledger);

Admission call_ledger_enter(CallLedger *ledger, LedgerCall *call, int64_t now);

/* If the call got past libvirt's lock on the VM's agent, the VM's earlier calls have ended too. */
void call_ledger_strike(CallLedger *ledger, const LedgerCall *call, bool got_past_lock);

unsigned call_ledger_count(const CallLedger *ledger, int64_t now);

/* Gives a VM, chosen at random, whose first entry is old and which has no repeat. */
bool call_ledger_pick_unchecked(const CallLedger *ledger, int64_t now,
                                char uuid[VIR_UUID_STRING_BUFLEN]);
