/* Finding the best of a guest's addresses on which a port is open. */
#include "engine/port-search.h"

#include "engine/probe-target.h"

enum {
    /* How long an address that accepts waits for a better one that neither accepts nor refuses. */
    BETTER_ADDRESS_GRACE_S = 3
};

/* One address that is being tried. */
typedef struct {
    PortSearch *search;
    Address address;
    Reach reach;
    Probe *probe; /* NULL if a connection to the address would not lead to the guest */
    int64_t opened_at;
} Trial;

struct PortSearch {
    uint16_t port;
    bool ssh;
    const Monitor *monitor;
    Timer *review;
    GPtrArray *trials; /* the best address first */
};

static bool is_open(const Trial *trial)
{
    return trial->probe && probe_is_open(trial->probe);
}

/* A server that starts opens its port on all addresses at once, so a better address that refused a
 * moment ago may well accept now. */
static void retry_better_addresses(const Trial *opened)
{
    const GPtrArray *trials = opened->search->trials;

    for (guint i = 0; trials->pdata[i] != opened; i++) {
        if (is_open(trials->pdata[i]))
            return;
    }
    for (guint i = 0; trials->pdata[i] != opened; i++) {
        const Trial *better = trials->pdata[i];
        if (better->probe)
            probe_start_again(better->probe);
    }
}

static void on_probe_changed(void *data)
{
    Trial *trial = data;
    Timer *review = trial->search->review;

    if (is_open(trial)) {
        trial->opened_at = loop_now(review->loop);
        retry_better_addresses(trial);
    }
    timer_start_within(review, 0);
}

static Trial *trial_new(PortSearch *search, const Guest *guest, const GuestAddress *address)
{
    Trial *trial = g_new(Trial, 1);
    ProbeTarget target = { address->address, search->port, .ssh = search->ssh };

    *trial = (Trial){ search, address->address, .reach = guest_reach(guest, address) };
    if (trial->reach == REACH_REMOTE_NAT)
        target.relay = search->monitor;
    if (probe_target_find(guest, address, &target))
        trial->probe = probe_new(search->review->loop, &target, on_probe_changed, trial);
    return trial;
}

static void trial_free(void *data)
{
    Trial *trial = data;
    g_clear_pointer(&trial->probe, probe_free);
    g_free(trial);
}

PortSearch *port_search_new(uint16_t port, bool ssh, const Monitor *monitor, Timer *review)
{
    PortSearch *search = g_new(PortSearch, 1);
    *search =
        (PortSearch){ port, ssh, monitor, review, g_ptr_array_new_with_free_func(trial_free) };
    return search;
}

void port_search_free(PortSearch *search)
{
    g_ptr_array_unref(search->trials);
    g_free(search);
}

static Trial *take_trial(GPtrArray *trials, const Address *address)
{
    for (guint i = 0; i < trials->len; i++) {
        if (address_equal(&((Trial *)trials->pdata[i])->address, address))
            return g_ptr_array_steal_index(trials, i);
    }
    return NULL;
}

void port_search_set_addresses(PortSearch *search, const Guest *guest, const GPtrArray *addresses)
{
    g_autoptr(GPtrArray) earlier = search->trials;

    search->trials = g_ptr_array_new_with_free_func(trial_free);
    for (guint i = 0; i < addresses->len; i++) {
        const GuestAddress *address = addresses->pdata[i];
        Trial *trial = take_trial(earlier, &address->address);
        g_ptr_array_add(search->trials, trial ? trial : trial_new(search, guest, address));
    }
}

void port_search_clear(PortSearch *search)
{
    g_ptr_array_set_size(search->trials, 0);
}

static bool may_open_soon(const Trial *trial)
{
    return trial->probe && (!probe_has_tried(trial->probe) || probe_awaits_greeting(trial->probe));
}

const Address *port_search_choice(PortSearch *search, bool time_is_up)
{
    bool better_may_open = false;

    for (guint i = 0; i < search->trials->len; i++) {
        const Trial *trial = search->trials->pdata[i];
        if (!is_open(trial)) {
            better_may_open |= may_open_soon(trial);
            continue;
        }
        const bool is_chosen =
            !better_may_open || time_is_up ||
            timer_await(search->review, trial->opened_at + SECONDS(BETTER_ADDRESS_GRACE_S));
        return is_chosen ? &trial->address : NULL;
    }
    return NULL;
}

const ProbeTarget *port_search_target(const PortSearch *search, const Address *address)
{
    for (guint i = 0; i < search->trials->len; i++) {
        const Trial *trial = search->trials->pdata[i];
        if (is_open(trial) && address_equal(&trial->address, address))
            return probe_target(trial->probe);
    }
    return NULL;
}

static bool some_probe(const PortSearch *search, bool (*test)(const Probe *), bool outcome)
{
    for (guint i = 0; i < search->trials->len; i++) {
        const Trial *trial = search->trials->pdata[i];
        if (trial->probe && test(trial->probe) == outcome)
            return true;
    }
    return false;
}

bool port_search_is_starting(const PortSearch *search)
{
    return some_probe(search, probe_has_tried, false);
}

bool port_search_awaits_greeting(const PortSearch *search)
{
    return some_probe(search, probe_awaits_greeting, true);
}

static const char *describe_outcome(const Trial *trial)
{
    if (trial->probe)
        return probe_describe(trial->probe);
    return trial->reach == REACH_USER_NAT ? "not tried" : "not tried, as this host has it too";
}

static const char *advice(const Trial *trial)
{
    if (trial->probe || trial->reach == REACH_USER_NAT)
        return probe_advice(trial->probe, trial->reach);
    return " A connection to it would reach this host, and not the guest. If the guest is behind "
           "passt, give the VM a NIC on a bridge.";
}

char *port_search_explain(const PortSearch *search)
{
    GString *cause = g_string_new(NULL);

    for (guint i = 0; i < search->trials->len; i++) {
        const Trial *trial = search->trials->pdata[i];
        g_string_append_printf(cause, "%sPort %u of %s: %s.", i ? " " : "", search->port,
                               address_text(&trial->address).text, describe_outcome(trial));
    }
    g_string_append(cause, advice(search->trials->pdata[0]));
    return g_string_free(cause, false);
}
