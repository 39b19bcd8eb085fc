/* Finding the best of a guest's addresses on which a port is open. */
#include "engine/port-search.h"

#include "engine/probe-target.h"

enum {
    /* How long an address that accepts waits for a better one that neither accepts nor refuses. */
    BETTER_ADDRESS_GRACE_S = 3
};

typedef struct {
    PortSearch *search;
    Address address;
    Reach reach;
    PortProbe *probe; /* NULL if a connection to the address would not lead to the guest */
    int64_t opened_at;
} TriedAddress;

struct PortSearch {
    uint16_t port;
    bool ssh;
    const VmObserver *observer;
    Timer *recheck;
    GPtrArray *tried; /* the best address first */
};

static bool is_open(const TriedAddress *entry)
{
    return entry->probe && port_probe_is_open(entry->probe);
}

/* A server that starts opens its port on all addresses at once, so a better address that refused a
 * moment ago may well accept now. */
static void retry_better_addresses(const TriedAddress *opened)
{
    const GPtrArray *tried = opened->search->tried;

    for (guint i = 0; tried->pdata[i] != opened; i++) {
        if (is_open(tried->pdata[i]))
            return;
    }
    for (guint i = 0; tried->pdata[i] != opened; i++) {
        const TriedAddress *better = tried->pdata[i];
        if (better->probe)
            port_probe_start_again(better->probe);
    }
}

static void on_probe_changed(void *data)
{
    TriedAddress *entry = data;
    Timer *recheck = entry->search->recheck;

    if (is_open(entry)) {
        entry->opened_at = loop_now(recheck->loop);
        retry_better_addresses(entry);
    }
    timer_start_within(recheck, 0);
}

static TriedAddress *tried_address_new(PortSearch *search, const Guest *guest,
                                       const GuestAddress *address)
{
    TriedAddress *entry = g_new(TriedAddress, 1);
    ProbeTarget target = { address->address, search->port, .ssh = search->ssh };

    *entry = (TriedAddress){ search, address->address, .reach = guest_reach(guest, address) };
    if (entry->reach == REACH_REMOTE_NAT)
        target.relay = search->observer;
    if (probe_target_find(guest, address, &target))
        entry->probe = port_probe_new(search->recheck->loop, &target, on_probe_changed, entry);
    return entry;
}

static void tried_address_free(void *data)
{
    TriedAddress *entry = data;
    g_clear_pointer(&entry->probe, port_probe_free);
    g_free(entry);
}

PortSearch *port_search_new(uint16_t port, bool ssh, const VmObserver *observer, Timer *recheck)
{
    PortSearch *search = g_new(PortSearch, 1);
    *search = (PortSearch){ port, ssh, observer, recheck,
                            g_ptr_array_new_with_free_func(tried_address_free) };
    return search;
}

void port_search_free(PortSearch *search)
{
    g_ptr_array_unref(search->tried);
    g_free(search);
}

static TriedAddress *take_tried_address(GPtrArray *tried, const Address *address)
{
    for (guint i = 0; i < tried->len; i++) {
        if (address_equal(&((TriedAddress *)tried->pdata[i])->address, address))
            return g_ptr_array_steal_index(tried, i);
    }
    return NULL;
}

void port_search_set_addresses(PortSearch *search, const Guest *guest, const GPtrArray *addresses)
{
    g_autoptr(GPtrArray) earlier = search->tried;

    search->tried = g_ptr_array_new_with_free_func(tried_address_free);
    for (guint i = 0; i < addresses->len; i++) {
        const GuestAddress *address = addresses->pdata[i];
        TriedAddress *entry = take_tried_address(earlier, &address->address);
        g_ptr_array_add(search->tried, entry ? entry : tried_address_new(search, guest, address));
    }
}

void port_search_clear(PortSearch *search)
{
    g_ptr_array_set_size(search->tried, 0);
}

static bool may_open_soon(const TriedAddress *entry)
{
    return entry->probe &&
           (!port_probe_has_tried(entry->probe) || port_probe_awaits_greeting(entry->probe));
}

const Address *port_search_choice(PortSearch *search, bool time_is_up)
{
    bool better_may_open = false;

    for (guint i = 0; i < search->tried->len; i++) {
        const TriedAddress *entry = search->tried->pdata[i];
        if (!is_open(entry)) {
            better_may_open |= may_open_soon(entry);
            continue;
        }
        const bool is_chosen =
            !better_may_open || time_is_up ||
            timer_await(search->recheck, entry->opened_at + SECONDS(BETTER_ADDRESS_GRACE_S));
        return is_chosen ? &entry->address : NULL;
    }
    return NULL;
}

const ProbeTarget *port_search_target(const PortSearch *search, const Address *address)
{
    for (guint i = 0; i < search->tried->len; i++) {
        const TriedAddress *entry = search->tried->pdata[i];
        if (is_open(entry) && address_equal(&entry->address, address))
            return port_probe_target(entry->probe);
    }
    return NULL;
}

static bool some_probe(const PortSearch *search, bool (*test)(const PortProbe *), bool outcome)
{
    for (guint i = 0; i < search->tried->len; i++) {
        const TriedAddress *entry = search->tried->pdata[i];
        if (entry->probe && test(entry->probe) == outcome)
            return true;
    }
    return false;
}

bool port_search_is_starting(const PortSearch *search)
{
    return some_probe(search, port_probe_has_tried, false);
}

bool port_search_awaits_greeting(const PortSearch *search)
{
    return some_probe(search, port_probe_awaits_greeting, true);
}

static const char *describe_outcome(const TriedAddress *entry)
{
    if (entry->probe)
        return port_probe_describe(entry->probe);
    return entry->reach == REACH_USER_NAT ? "not tried" : "not tried, as this host has it too";
}

static const char *advice(const TriedAddress *entry)
{
    if (entry->probe || entry->reach == REACH_USER_NAT)
        return port_probe_advice(entry->probe, entry->reach);
    return " A connection to it would reach this host, and not the guest. If the guest is behind "
           "passt, give the VM a NIC on a bridge.";
}

Message *port_search_explain(const PortSearch *search)
{
    g_autoptr(GString) cause = g_string_new(NULL);

    for (guint i = 0; i < search->tried->len; i++) {
        const TriedAddress *entry = search->tried->pdata[i];
        g_string_append_printf(cause, "%sPort %u of %s: %s.", i ? " " : "", search->port,
                               address_text(&entry->address).text, describe_outcome(entry));
    }
    g_string_append(cause, advice(search->tried->pdata[0]));
    return message_new(cause->str);
}
