/* The agent calls that one libvirt daemon may still be busy with.
 *
 * There is no lock, since a process could be stopped while holding it. A call takes an entry by
 * setting its time, and then writes its VM there. Whoever reads in between misjudges one entry
 * once, and however processes race, there are no more calls than entries. */
#include "hypervisors/libvirt/call-ledger.h"

#include "loop/loop.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    N_FIRST_ENTRIES = N_ORDINARY_ENTRIES + N_RESERVED_ENTRIES
};

/* A call that is younger than this may well be answered yet. */
#define USUAL_ANSWER_TIME SECONDS(2)

/* libvirt waits 30 s for the lock, and then up to 5 s for the agent to synchronise. */
#define REPEAT_LIFETIME SECONDS(35)

/* A VM's second and third repeat are kept for callers that have waited this long. Then a burst of
 * short runs cannot use them up, and the next wait finds out that the agent is back. */
#define PROOF_OF_PATIENCE SECONDS(1)
#define PAUSE_BEFORE_THIRD_REPEAT SECONDS(15)

typedef struct {
    _Atomic int64_t began; /* 0 if it is free */
    _Atomic char uuid[VIR_UUID_STRING_BUFLEN];
} Entry;

#define LEDGER_BYTES (N_LEDGER_ENTRIES * sizeof(Entry))

struct CallLedger {
    Entry *entries; /* the ordinary ones, the reserved ones, then the repeats */
    bool is_shared;
};

/* The user and the transport in a URI make no difference to the daemon that it leads to. The 1 is
 * the version of the layout. */
static char *shared_memory_name(const char *uri)
{
    g_autofree char *host = NULL;
    g_autofree char *path = NULL;
    int port = -1;

    g_uri_split(uri, G_URI_FLAGS_PARSE_RELAXED, NULL, NULL, &host, &port, &path, NULL, NULL, NULL);
    g_autofree char *daemon = g_strdup_printf("%s:%d%s", host ? host : "", port, path ? path : "");
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, daemon, -1);
    return g_strdup_printf("/guestip-calls-1-%u-%.16s", (unsigned)geteuid(), digest);
}

/* Anyone can make a file of that name, so it is used only if it is ours. */
static Entry *map_shared_entries(const char *uri)
{
    g_autofree char *name = shared_memory_name(uri);
    const int fd = shm_open(name, O_RDWR | O_CREAT, 0600);
    if (fd < 0)
        return NULL;

    struct stat status;
    const bool is_usable = fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
                           status.st_nlink == 1 && posix_fallocate(fd, 0, LEDGER_BYTES) == 0;
    void *entries = is_usable ? mmap(NULL, LEDGER_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                              : MAP_FAILED;
    close(fd);
    return entries == MAP_FAILED ? NULL : entries;
}

CallLedger *call_ledger_open(const char *uri)
{
    CallLedger *ledger = g_atomic_rc_box_new0(CallLedger);

    ledger->entries = uri ? map_shared_entries(uri) : NULL;
    ledger->is_shared = ledger->entries != NULL;
    if (!ledger->is_shared)
        ledger->entries = g_malloc0(LEDGER_BYTES);
    return ledger;
}

CallLedger *call_ledger_ref(CallLedger *ledger)
{
    return g_atomic_rc_box_acquire(ledger);
}

static void call_ledger_clear(void *data)
{
    const CallLedger *ledger = data;

    if (ledger->is_shared)
        munmap(ledger->entries, LEDGER_BYTES);
    else
        g_free(ledger->entries);
}

void call_ledger_unref(CallLedger *ledger)
{
    g_atomic_rc_box_release_full(ledger, call_ledger_clear);
}

static void read_uuid(const Entry *entry, char uuid[VIR_UUID_STRING_BUFLEN])
{
    for (int i = 0; i < VIR_UUID_STRING_BUFLEN; i++)
        uuid[i] = entry->uuid[i];
    uuid[VIR_UUID_STRING_BUFLEN - 1] = '\0';
}

static bool is_for_vm(const Entry *entry, const char *uuid)
{
    char entered[VIR_UUID_STRING_BUFLEN];

    read_uuid(entry, entered);
    return strcmp(entered, uuid) == 0;
}

static bool is_in_force(int index, int64_t began, int64_t now)
{
    return began != 0 && (index < N_FIRST_ENTRIES || began > now - REPEAT_LIFETIME);
}

typedef struct {
    unsigned count;
    int64_t latest;
} Tally;

/* Of the entries from start up to end that are for that VM, or for any if uuid is NULL. */
static Tally tally(const CallLedger *ledger, int start, int end, const char *uuid, int64_t now)
{
    Tally result = { 0 };

    for (int i = start; i < end; i++) {
        const int64_t began = ledger->entries[i].began;
        if (is_in_force(i, began, now) && (!uuid || is_for_vm(&ledger->entries[i], uuid))) {
            result.count++;
            result.latest = MAX(result.latest, began);
        }
    }
    return result;
}

static bool may_soon_end(Tally calls, int64_t now)
{
    return calls.latest > now - USUAL_ANSWER_TIME;
}

/* Takes an entry from start up to end. refusal is the answer if all of them are long taken. */
static Admission take_entry(CallLedger *ledger, int start, int end, LedgerCall *call, int64_t now,
                            Admission refusal)
{
    for (int i = start; i < end; i++) {
        Entry *entry = &ledger->entries[i];
        int64_t began = entry->began;
        if (is_in_force(i, began, now) ||
            !atomic_compare_exchange_strong(&entry->began, &began, now))
            continue;

        for (int place = 0; place < VIR_UUID_STRING_BUFLEN; place++)
            entry->uuid[place] = call->uuid[place];
        call->entry = i;
        call->began = now;
        return ADMISSION_GRANTED;
    }

    const Tally taken = tally(ledger, start, end, NULL, now);
    const bool one_has_ended = taken.count < (unsigned)(end - start);
    return one_has_ended || may_soon_end(taken, now) ? ADMISSION_LATER : refusal;
}

static Admission enter_repeat(CallLedger *ledger, LedgerCall *call, int64_t now)
{
    const Tally repeats = tally(ledger, N_FIRST_ENTRIES, N_LEDGER_ENTRIES, call->uuid, now);
    const bool is_due = repeats.count < 2 ||
                        (repeats.count == 2 && repeats.latest <= now - PAUSE_BEFORE_THIRD_REPEAT);

    if (!is_due)
        return ADMISSION_VM_HANGS;
    if (repeats.count > 0 && now - call->wanted_since < PROOF_OF_PATIENCE)
        return ADMISSION_LATER;
    return take_entry(ledger, N_FIRST_ENTRIES, N_LEDGER_ENTRIES, call, now, ADMISSION_VM_HANGS);
}

Admission call_ledger_enter(CallLedger *ledger, LedgerCall *call, int64_t now)
{
    if (tally(ledger, 0, N_FIRST_ENTRIES, call->uuid, now).count == 0) {
        const int end = call->may_use_reserve ? N_FIRST_ENTRIES : N_ORDINARY_ENTRIES;
        return take_entry(ledger, 0, end, call, now, ADMISSION_HOST_FULL);
    }

    const Admission admission = enter_repeat(ledger, call, now);
    const Tally earlier = tally(ledger, 0, N_LEDGER_ENTRIES, call->uuid, now);
    if (admission == ADMISSION_VM_HANGS && (earlier.count == 0 || may_soon_end(earlier, now)))
        return ADMISSION_LATER;
    return admission;
}

/* The entry may have gone to another call meanwhile, which its time shows. */
static void strike(Entry *entry, int64_t began)
{
    atomic_compare_exchange_strong(&entry->began, &began, 0);
}

void call_ledger_strike(CallLedger *ledger, const LedgerCall *call, bool got_past_lock)
{
    for (int i = 0; got_past_lock && i < N_LEDGER_ENTRIES; i++) {
        const int64_t began = ledger->entries[i].began;
        if (began != 0 && began < call->began && is_for_vm(&ledger->entries[i], call->uuid))
            strike(&ledger->entries[i], began);
    }
    strike(&ledger->entries[call->entry], call->began);
}

unsigned call_ledger_count(const CallLedger *ledger, int64_t now)
{
    return tally(ledger, 0, N_LEDGER_ENTRIES, NULL, now).count;
}

bool call_ledger_pick_unchecked(const CallLedger *ledger, int64_t now,
                                char uuid[VIR_UUID_STRING_BUFLEN])
{
    const int offset = g_random_int_range(0, N_FIRST_ENTRIES);

    for (int i = 0; i < N_FIRST_ENTRIES; i++) {
        const Entry *entry = &ledger->entries[(offset + i) % N_FIRST_ENTRIES];
        if (entry->began == 0)
            continue;

        read_uuid(entry, uuid);
        const Tally calls = tally(ledger, 0, N_LEDGER_ENTRIES, uuid, now);
        if (calls.count == 1 && !may_soon_end(calls, now))
            return true;
    }
    return false;
}
