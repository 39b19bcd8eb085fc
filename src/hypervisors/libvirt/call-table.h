/* The agent calls that one libvirt daemon may still be busy with, as all of a user's guestip
 * processes on this machine share them.
 *
 * The daemon has 20 workers for all its clients. An ordinary call to an agent that has hung keeps
 * one until the agent goes on, even after the caller has exited. libvirt cannot cancel a call, and
 * does not say which VMs have one. So a call is entered here before it is made, and struck out when
 * it returns. The entry of a process that did not wait for that stays. The table's size is what
 * keeps workers free for others. There are four kinds of entry:
 *
 * - An *ordinary* call has no time limit. Its entry lasts until a later call shows the VM is free.
 * - A *repeat* goes to a VM that has an ordinary call. It waits up to 30 s for libvirt's lock on
 *   the agent, whatever its own time limit.
 * - A *timed* call is made once all ordinary calls hang. It is the last resort because only a
 *   passed-through command can have a time limit, and that taints the domain.
 * - A *retry* goes to an agent that let its last call time out. libvirt then spends 5 s on
 *   synchronising with it, which no time limit shortens. So the table remembers these silent
 *   agents, and gives them few entries, which leaves the rest to agents that answer. */
#pragma once

#include <libvirt/libvirt.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    N_ORDINARY_ENTRIES = 8,
    N_REPEAT_ENTRIES = 4,
    N_TIMED_ENTRIES = 4,
    N_RETRY_ENTRIES = 2,
    N_CALL_ENTRIES = N_ORDINARY_ENTRIES + N_REPEAT_ENTRIES + N_TIMED_ENTRIES + N_RETRY_ENTRIES,
};

/* Any thread may use it. Times are g_get_monotonic_time()'s, which all processes share. */
typedef struct CallTable CallTable;

typedef struct {
    char uuid[VIR_UUID_STRING_BUFLEN];
    int64_t wanted_since;

    /* Set when it is entered. */
    int64_t began;  /* 0 until then */
    int time_limit; /* in seconds; 0 if it needs none */
} CallRecord;

typedef enum {
    ADMISSION_GRANTED,
    ADMISSION_LATER,    /* calls that will soon end, or prove to hang, are in the way */
    ADMISSION_VM_HANGS, /* earlier calls to this VM have had no answer */
} Admission;

/* The table of the daemon at uri. It is this process's alone if uri is NULL, or if there is no
 * shared memory to be had. */
CallTable *libvirt_call_table_open(const char *uri);
CallTable *libvirt_call_table_ref(CallTable *table);
void libvirt_call_table_unref(CallTable *table);

Admission libvirt_call_table_enter(CallTable *table, CallRecord *call, int64_t now);

/* If the call got past libvirt's lock on the VM's agent, the VM's earlier calls have ended too. */
void libvirt_call_table_remove(CallTable *table, const CallRecord *call, bool got_past_lock);

/* Notes that a call, which has been struck out, timed out. Striking a later call undoes this. */
void libvirt_call_table_note_silence(CallTable *table, const CallRecord *call);
void libvirt_call_table_forget_silence(CallTable *table, const char *uuid);

unsigned libvirt_call_table_count(const CallTable *table, int64_t now);

/* Gives a VM, chosen at random, whose ordinary entry is old and which has no repeat. It gives none
 * while an ordinary entry is free, or if a repeat cannot be spared. */
bool libvirt_call_table_pick_unchecked(const CallTable *table, int64_t now,
                                       char uuid[VIR_UUID_STRING_BUFLEN]);
