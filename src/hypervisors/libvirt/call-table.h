/* A table of the agent calls that one libvirt daemon may still be busy with. All of a user's
 * guestip processes on this machine share it, through /dev/shm.
 *
 * The daemon has 20 worker threads for all of its clients. A call to an agent that has hung keeps
 * one of them until the agent goes on, even after the caller has exited, and with all 20 taken the
 * daemon serves nobody. libvirt cannot cancel a call, and does not say which VMs have one. So each
 * call is entered here before it is made, and removed when it returns. If the process exits first,
 * its entry stays. The table has 18 entries, of which one VM can take 4, so some threads always
 * stay free.
 *
 * There are four kinds of entry:
 *
 * - An ordinary call has no time limit. If its process has gone, its entry lasts until a later call
 *   shows that the VM's agent is free again.
 * - A repeat goes to a VM that already has an ordinary call. It waits up to 30 s for libvirt's lock
 *   on the agent, whatever its own time limit. An agent that has recovered can therefore seem
 *   silent for another 35 s.
 * - A timed call is made when all ordinary calls hang. It is the last resort, because only a
 *   passed-through command can have a time limit, and libvirt marks the domain as tainted for that.
 * - A retry goes to an agent that let its last call time out. libvirt spends 5 s on synchronising
 *   with such an agent, and no time limit shortens that. So the table remembers these silent agents
 *   and gives them few entries, which leaves the rest to agents that answer.
 *
 * An agent that dies during a call and is back within a second can also look hung, because QEMU
 * merges the two events and libvirt keeps waiting for the answer. */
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

/* It is reference-counted, and any thread may use it. Times come from g_get_monotonic_time(), which
 * is the same clock in all processes. */
typedef struct CallTable CallTable;

typedef struct {
    char uuid[VIR_UUID_STRING_BUFLEN];
    int64_t wanted_since;

    /* libvirt_call_table_enter() sets these when it admits the call. */
    int64_t began;  /* 0 until then */
    int time_limit; /* in seconds; 0 if it needs none */
} CallRecord;

typedef enum {
    ADMISSION_GRANTED,
    ADMISSION_LATER,    /* calls that will soon end, or prove to hang, are in the way */
    ADMISSION_VM_HANGS, /* earlier calls to this VM have had no answer */
} Admission;

/* Opens the table of the daemon at uri. If uri is NULL, or shared memory is not available, the
 * table is private to this process. */
CallTable *libvirt_call_table_open(const char *uri);
CallTable *libvirt_call_table_ref(CallTable *table);
void libvirt_call_table_unref(CallTable *table);

/* Decides whether the call may be made now, and if so gives it an entry. */
Admission libvirt_call_table_enter(CallTable *table, CallRecord *call, int64_t now);

/* Frees the entry of a call that has ended. If the call got past libvirt's lock on the VM's agent,
 * the VM's earlier calls must have ended too, so their entries are freed as well. */
void libvirt_call_table_remove(CallTable *table, const CallRecord *call, bool got_past_lock);

/* Remembers that the agent let this call time out. Call it after removing the call. The agent stops
 * counting as silent when a later call to it is removed, or through the second function. */
void libvirt_call_table_note_silence(CallTable *table, const CallRecord *call);
void libvirt_call_table_forget_silence(CallTable *table, const char *uuid);

/* How many calls, of all processes, may be under way. */
unsigned libvirt_call_table_count(const CallTable *table, int64_t now);

/* Picks, at random, a VM whose ordinary entry is old and which has no repeat. A call to that VM
 * would show whether its entry can be freed. Returns false if there is no need, because an ordinary
 * entry is free, or if no repeat can be spared. */
bool libvirt_call_table_pick_unchecked(const CallTable *table, int64_t now,
                                       char uuid[VIR_UUID_STRING_BUFLEN]);
