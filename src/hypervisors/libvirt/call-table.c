/* A table, in shared memory, of the agent calls that one libvirt daemon may still be busy with.
 *
 * There is no lock, since a process could be stopped while holding it. A call takes an entry by
 * setting its time atomically, and then writes its VM there. A process that reads between those
 * steps misjudges one entry once. However processes race, there are never more calls than
 * entries. */
#include "hypervisors/libvirt/call-table.h"

#include "loop/loop.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_SILENT_AGENTS = 1024,

    /* libvirt counts in whole seconds. An agent that is only slow has longer for its retry. */
    TIMED_LIMIT_SECONDS = 1,
    RETRY_LIMIT_SECONDS = 5,

    /* libvirt's own limits, on the wait for the lock and then for the agent to synchronise. */
    LOCK_SECONDS = 30,
    SYNC_SECONDS = 5,
};

/* Where each kind of entry starts. */
enum {
    FIRST_REPEAT = N_ORDINARY_ENTRIES,
    FIRST_TIMED = FIRST_REPEAT + N_REPEAT_ENTRIES,
    FIRST_RETRY = FIRST_TIMED + N_TIMED_ENTRIES,
    FIRST_SILENT = FIRST_RETRY + N_RETRY_ENTRIES,
    N_ENTRIES = FIRST_SILENT + MAX_SILENT_AGENTS,
};

/* The entries from index start up to, but not including, index end. */
typedef struct {
    int start;
    int end;
} Range;

static const Range ordinary_calls = { 0, FIRST_REPEAT };
static const Range repeats = { FIRST_REPEAT, FIRST_TIMED };
static const Range timed_calls = { FIRST_TIMED, FIRST_RETRY };
static const Range retries = { FIRST_RETRY, FIRST_SILENT };
static const Range all_calls = { 0, FIRST_SILENT };
static const Range silent_agents = { FIRST_SILENT, N_ENTRIES };

/* A call that is younger than this may well be answered yet. */
#define USUAL_ANSWER_TIME SECONDS(2)

/* After this long, a call is taken to hang, and calls to other VMs stop waiting for its entry. */
#define OVERDUE_TIME SECONDS(1)

/* A silent agent is forgotten after a day, which clears away VMs that no longer exist. */
#define SILENCE_LIFETIME SECONDS(24 * 3600)

/* A VM's second and third repeat are kept for callers that have waited this long. So a burst of
 * short runs cannot use them up, and the next real wait can still find out that the agent is
 * back. */
#define WAIT_BEFORE_SECOND_REPEAT SECONDS(1)
#define PAUSE_BEFORE_THIRD_REPEAT SECONDS(15)

typedef struct {
    _Atomic int64_t began; /* 0 if it is free */
    _Atomic char uuid[VIR_UUID_STRING_BUFLEN];
} Entry;

#define TABLE_BYTES (N_ENTRIES * sizeof(Entry))

struct CallTable {
    Entry *entries;
    bool is_shared;
};

/* The name depends only on the URI's host, port and path, since the user and the transport make no
 * difference to which daemon is reached. The 2 in it is the version of the table's layout. */
static char *shared_memory_name(const char *uri)
{
    g_autofree char *host = NULL;
    g_autofree char *path = NULL;
    int port = -1;

    g_uri_split(uri, G_URI_FLAGS_PARSE_RELAXED, NULL, NULL, &host, &port, &path, NULL, NULL, NULL);
    g_autofree char *daemon = g_strdup_printf("%s:%d%s", host ? host : "", port, path ? path : "");
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, daemon, -1);
    return g_strdup_printf("/guestip-calls-2-%u-%.16s", (unsigned)geteuid(), digest);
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
                           status.st_nlink == 1 && posix_fallocate(fd, 0, TABLE_BYTES) == 0;
    void *entries =
        is_usable ? mmap(NULL, TABLE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) : MAP_FAILED;
    close(fd);
    return entries == MAP_FAILED ? NULL : entries;
}

CallTable *libvirt_call_table_open(const char *uri)
{
    CallTable *table = g_atomic_rc_box_new0(CallTable);

    table->entries = uri ? map_shared_entries(uri) : NULL;
    table->is_shared = table->entries != NULL;
    if (!table->is_shared)
        table->entries = g_malloc0(TABLE_BYTES);
    return table;
}

CallTable *libvirt_call_table_ref(CallTable *table)
{
    return g_atomic_rc_box_acquire(table);
}

static void libvirt_call_table_clear(void *data)
{
    const CallTable *table = data;

    if (table->is_shared)
        munmap(table->entries, TABLE_BYTES);
    else
        g_free(table->entries);
}

void libvirt_call_table_unref(CallTable *table)
{
    g_atomic_rc_box_release_full(table, libvirt_call_table_clear);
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

static int64_t lifetime(int index)
{
    if (index >= FIRST_SILENT)
        return SILENCE_LIFETIME;
    if (index >= FIRST_RETRY)
        return SECONDS(SYNC_SECONDS + RETRY_LIMIT_SECONDS);
    if (index >= FIRST_TIMED)
        return SECONDS(SYNC_SECONDS + TIMED_LIMIT_SECONDS);
    return index >= FIRST_REPEAT ? SECONDS(LOCK_SECONDS + SYNC_SECONDS) : G_MAXINT64;
}

static bool is_in_force(int index, int64_t began, int64_t now)
{
    return began != 0 && began > now - lifetime(index);
}

typedef struct {
    unsigned count;
    int64_t earliest;
    int64_t latest;
} Tally;

/* Counts the entries in force that are for that VM, or for any VM if uuid is NULL. */
static Tally tally(const CallTable *table, Range range, const char *uuid, int64_t now)
{
    Tally result = { .earliest = G_MAXINT64 };

    for (int i = range.start; i < range.end; i++) {
        const int64_t began = table->entries[i].began;
        if (is_in_force(i, began, now) && (!uuid || is_for_vm(&table->entries[i], uuid))) {
            result.count++;
            result.earliest = MIN(result.earliest, began);
            result.latest = MAX(result.latest, began);
        }
    }
    return result;
}

static bool take_entry(CallTable *table, Range range, const CallRecord *call, int64_t now)
{
    for (int i = range.start; i < range.end; i++) {
        Entry *entry = &table->entries[i];
        int64_t began = entry->began;
        if (is_in_force(i, began, now) ||
            !atomic_compare_exchange_strong(&entry->began, &began, now))
            continue;

        for (int place = 0; place < VIR_UUID_STRING_BUFLEN; place++)
            entry->uuid[place] = call->uuid[place];
        return true;
    }
    return false;
}

/* Frees a VM's entries that began between those times. Another process may take an entry meanwhile.
 * That changes the entry's time, so the exchange then leaves it alone. */
static void remove_entries(CallTable *table, Range range, const char *uuid, int64_t from,
                           int64_t to)
{
    for (int i = range.start; i < range.end; i++) {
        Entry *entry = &table->entries[i];
        int64_t began = entry->began;
        if (began != 0 && began >= from && began <= to && is_for_vm(entry, uuid))
            atomic_compare_exchange_strong(&entry->began, &began, 0);
    }
}

/* Whether every entry is taken by a call that is overdue. */
static bool all_are_overdue(const CallTable *table, Range range, int64_t now)
{
    const Tally calls = tally(table, range, NULL, now);
    return calls.count == (unsigned)(range.end - range.start) && calls.latest <= now - OVERDUE_TIME;
}

static Admission await_earlier_calls(const CallTable *table, const CallRecord *call, int64_t now)
{
    const Tally earlier = tally(table, all_calls, call->uuid, now);
    const bool may_soon_end = earlier.count == 0 || earlier.latest > now - USUAL_ANSWER_TIME;
    return may_soon_end ? ADMISSION_LATER : ADMISSION_VM_HANGS;
}

static Admission enter_repeat(CallTable *table, const CallRecord *call, int64_t now)
{
    const Tally own = tally(table, repeats, call->uuid, now);
    const bool is_due =
        own.count < 2 || (own.count == 2 && own.latest <= now - PAUSE_BEFORE_THIRD_REPEAT);

    if (!is_due)
        return await_earlier_calls(table, call, now);
    if (own.count > 0 && now - call->wanted_since < WAIT_BEFORE_SECOND_REPEAT)
        return ADMISSION_LATER;
    if (take_entry(table, repeats, call, now))
        return ADMISSION_GRANTED;
    return all_are_overdue(table, repeats, now) ? await_earlier_calls(table, call, now)
                                                : ADMISSION_LATER;
}

/* Whether all ordinary calls really hang. Their age alone proves nothing, since a call may have
 * ended after its process exited. So a recent repeat must be overdue as well. */
static bool needs_time_limits(const CallTable *table, int64_t now)
{
    return all_are_overdue(table, ordinary_calls, now) &&
           tally(table, repeats, NULL, now).earliest <= now - OVERDUE_TIME;
}

static Admission enter_retry(CallTable *table, CallRecord *call, int64_t now)
{
    if (!take_entry(table, retries, call, now))
        return all_are_overdue(table, retries, now) ? ADMISSION_VM_HANGS : ADMISSION_LATER;

    /* A retry without a time limit could hang for good, so it needs an ordinary entry as well. */
    if (take_entry(table, ordinary_calls, call, now))
        return ADMISSION_GRANTED;
    if (needs_time_limits(table, now)) {
        call->time_limit = RETRY_LIMIT_SECONDS;
        return ADMISSION_GRANTED;
    }
    remove_entries(table, retries, call->uuid, now, now);
    return ADMISSION_LATER;
}

static Admission enter(CallTable *table, CallRecord *call, int64_t now)
{
    if (tally(table, ordinary_calls, call->uuid, now).count > 0)
        return enter_repeat(table, call, now);
    if (tally(table, (Range){ FIRST_TIMED, FIRST_SILENT }, call->uuid, now).count > 0)
        return await_earlier_calls(table, call, now);
    if (tally(table, silent_agents, call->uuid, now).count > 0)
        return enter_retry(table, call, now);
    if (take_entry(table, ordinary_calls, call, now))
        return ADMISSION_GRANTED;
    if (!needs_time_limits(table, now) || !take_entry(table, timed_calls, call, now))
        return ADMISSION_LATER;

    /* The agent counts as silent until it answers, as this process may not stay to see it fail. */
    take_entry(table, silent_agents, call, now);
    call->time_limit = TIMED_LIMIT_SECONDS;
    return ADMISSION_GRANTED;
}

Admission libvirt_call_table_enter(CallTable *table, CallRecord *call, int64_t now)
{
    const Admission admission = enter(table, call, now);

    if (admission == ADMISSION_GRANTED)
        call->began = now;
    return admission;
}

void libvirt_call_table_remove(CallTable *table, const CallRecord *call, bool got_past_lock)
{
    remove_entries(table, (Range){ 0, N_ENTRIES }, call->uuid, got_past_lock ? 0 : call->began,
                   call->began);
}

void libvirt_call_table_note_silence(CallTable *table, const CallRecord *call)
{
    libvirt_call_table_forget_silence(table, call->uuid);
    take_entry(table, silent_agents, call, call->began);
}

void libvirt_call_table_forget_silence(CallTable *table, const char *uuid)
{
    remove_entries(table, silent_agents, uuid, 0, G_MAXINT64);
}

unsigned libvirt_call_table_count(const CallTable *table, int64_t now)
{
    return tally(table, all_calls, NULL, now).count;
}

bool libvirt_call_table_pick_unchecked(const CallTable *table, int64_t now,
                                       char uuid[VIR_UUID_STRING_BUFLEN])
{
    /* The last repeat is kept for a VM that somebody asks for. */
    if (tally(table, ordinary_calls, NULL, now).count < N_ORDINARY_ENTRIES ||
        tally(table, repeats, NULL, now).count >= N_REPEAT_ENTRIES - 1)
        return false;

    const int offset = g_random_int_range(0, N_ORDINARY_ENTRIES);
    for (int i = 0; i < N_ORDINARY_ENTRIES; i++) {
        read_uuid(&table->entries[(offset + i) % N_ORDINARY_ENTRIES], uuid);
        const Tally calls = tally(table, (Range){ 0, FIRST_TIMED }, uuid, now);
        if (calls.count == 1 && calls.latest <= now - OVERDUE_TIME)
            return true;
    }
    return false;
}
