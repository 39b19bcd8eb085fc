/* The addresses of proxmox_vm_qemu, which are those of its lowest-numbered NIC. */
#include "terraform/providers/telmate/vm/vm-qemu.h"
#include "terraform/providers/telmate/vm/wait-start.h"
#include "terraform/wait/shared-address.h"

#include <string.h>

enum {
    /* For an IPv6 address that nobody asked for, but that many guests have a moment later. */
    IPV6_GRACE_MILLISECONDS = 3000,
};

/* What there is to do about one family. */
typedef struct {
    const char *attribute;
    GuestipFamily family;
    char *fixed; /* the static address in ipconfig0 */
    bool awaited;
} Wish;

typedef struct {
    Life *life;
    TfValue *state;
    int nic; /* -1 if there is none */
    Wish ipv4, ipv6;
    bool has_rules;
} Quest;

static void quest_clear(Quest *quest)
{
    g_free(quest->ipv4.fixed);
    g_free(quest->ipv6.fixed);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Quest, quest_clear)

static const char *const outputs[] = { "default_ipv4_address", "default_ipv6_address", "ssh_host",
                                       "ssh_port" };

void telmate_addresses_set_unknown(TfValue *state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++)
        tf_set_unknown(state, outputs[i]);
    results_set_unknown(state);
}

static bool store_nothing(TfValue *state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++)
        tf_set_string(state, outputs[i], "");
    results_clear(state);
    return true;
}

static char *static_address(const char *setting)
{
    const char *slash = setting ? strchr(setting, '/') : NULL;

    return slash ? g_strndup(setting, slash - setting) : NULL;
}

static const TfValue *lowest_nic(const TfValue *state)
{
    const TfValue *lowest = NULL;

    for (size_t i = 0; i < tf_count(state, "network"); i++) {
        const TfValue *nic = tf_item(state, "network", i);

        if (!lowest || tf_get_int(nic, "id") < tf_get_int(lowest, "id"))
            lowest = nic;
    }
    return lowest;
}

static Quest quest_for(Life *life)
{
    TfValue *state = life->job.call->state;
    const TfValue *nic = lowest_nic(state);
    /* Without the drive, cloud-init's settings never reach the guest. */
    const Texts *options =
        drive_find_cloud_init(life->guest->options) ? life->guest->options : NULL;
    g_autofree char *ipv4 = option_get(options, "ipconfig0", "ip");
    g_autofree char *ipv6 = option_get(options, "ipconfig0", "ip6");
    g_autofree char *custom = option_get(options, "cicustom", "network");
    const bool skip_ipv4 = tf_get_bool(state, "skip_ipv4");
    Quest quest = {
        life,
        state,
        nic ? (int)tf_get_int(nic, "id") : -1,
        .ipv4 = { "default_ipv4_address", GUESTIP_FAMILY_IPV4, .fixed = static_address(ipv4) },
        .ipv6 = { "default_ipv6_address", GUESTIP_FAMILY_IPV6, .fixed = static_address(ipv6) },
        .has_rules = blocks_have_rules(tf_get(state, "network")),
    };

    if (!nic || block_has_rule_lists(nic) || tf_get_bool(nic, "link_down"))
        return quest;
    quest.ipv4.awaited = !skip_ipv4 && !quest.ipv4.fixed && (ipv4 || !ipv6 || custom);
    quest.ipv6.awaited = !tf_get_bool(state, "skip_ipv6") && !quest.ipv6.fixed &&
                         (ipv6 || (skip_ipv4 && !quest.ipv4.fixed));
    return quest;
}

static bool needs_agent(const Quest *quest)
{
    return guest_has_agent(quest->life->guest) &&
           (quest->has_rules || quest->ipv4.awaited || quest->ipv6.awaited);
}

/* IPv4 alone is "an address", with its second bests. Beside IPv6 it has to be IPv4. */
static VmWait *run(const Quest *quest, GuestipMode mode, GError **error)
{
    const uint64_t milliseconds = tf_get_int(quest->state, "agent_timeout") * UINT64_C(1000);
    const NumberText selector = number_text(quest->nic);
    g_autoptr(VmWait) wait = guest_wait_new(quest->life->guest, mode, milliseconds, error);

    for (size_t i = 0; wait && i < tf_count(quest->state, "network"); i++) {
        const TfValue *nic = tf_item(quest->state, "network", i);
        const int64_t id = tf_get_int(nic, "id");
        const bool by_default = id == quest->nic && quest->ipv4.awaited && !quest->ipv6.awaited;

        if (!vm_wait_add_nic(wait, nic, number_text(id).text, by_default, error))
            return NULL;
    }
    if (!wait || (quest->ipv4.awaited && quest->ipv6.awaited &&
                  !wait_add_family(wait, selector.text, GUESTIP_FAMILY_IPV4, error)))
        return NULL;
    if (quest->ipv6.awaited && !wait_add_family(wait, selector.text, GUESTIP_FAMILY_IPV6, error))
        return NULL;
    return guest_wait_run(quest->life->guest, wait, error) ? g_steal_pointer(&wait) : NULL;
}

static bool is_candidate(const GuestipAddress *address, const Wish *wish)
{
    return guestip_address_get_family(address) == wish->family &&
           !guestip_address_is_link_local(address) && guestip_address_get_rank(address) >= 0;
}

/* The NIC's best address of a family; but the one in the state, if the NIC still has it. */
static const char *best_on_nic(const Quest *quest, const Wish *wish, const GuestipResult *result)
{
    const char *stored = tf_get_nonempty(quest->state, wish->attribute);
    const GuestipAddress *best = NULL;

    for (size_t i = 0; i < guestip_result_get_n_interfaces(result); i++) {
        const GuestipInterface *interface = guestip_result_get_interface(result, i);

        for (size_t j = 0; j < guestip_interface_get_n_addresses(interface); j++) {
            const GuestipAddress *address = guestip_interface_get_address(interface, j);

            if (guestip_interface_get_nic(interface) != quest->nic || !is_candidate(address, wish))
                continue;
            if (!quest->has_rules && g_strcmp0(guestip_address_get_text(address), stored) == 0)
                return guestip_address_get_text(address);
            if (!best || guestip_address_get_rank(address) < guestip_address_get_rank(best))
                best = address;
        }
    }
    return best ? guestip_address_get_text(best) : NULL;
}

/* What met a rule on that NIC or, as a second best, on an interface that is no NIC's. */
static const char *matched(const Quest *quest, const Wish *wish, const GuestipResult *result)
{
    for (size_t i = 0; i < guestip_result_get_n_matches(result); i++) {
        const GuestipAddress *address = guestip_result_get_match(result, i);
        const int nic = guestip_interface_get_nic(guestip_address_get_interface(address));

        if ((nic < 0 || nic == quest->nic) && guestip_address_get_family(address) == wish->family &&
            !guestip_address_is_link_local(address))
            return guestip_address_get_text(address);
    }
    return NULL;
}

/* result may be NULL. */
static void store_family(const Quest *quest, const Wish *wish, const GuestipResult *result)
{
    const char *met = result ? matched(quest, wish, result) : NULL;
    const char *best = result ? best_on_nic(quest, wish, result) : NULL;

    tf_set_string(quest->state, wish->attribute,
                  (quest->has_rules ? met : NULL) ?: wish->fixed ?: best ?: met ?: "");
}

static void store_ssh(TfValue *state)
{
    tf_set_string(state, "ssh_host",
                  tf_get_nonempty(state, "default_ipv4_address")
                      ?: tf_get_string(state, "default_ipv6_address"));
    tf_set_string(state, "ssh_port", "22");
}

static void store_defaults(const Quest *quest, const GuestipResult *result)
{
    store_family(quest, &quest->ipv4, result);
    store_family(quest, &quest->ipv6, result);
    store_ssh(quest->state);
}

static bool store_static(const Quest *quest)
{
    store_defaults(quest, NULL);
    results_clear(quest->state);
    tf_set_string(quest->state, "address", quest->ipv4.fixed ?: quest->ipv6.fixed);
    tf_set_string(quest->state, "ipv4_address", quest->ipv4.fixed);
    tf_set_string(quest->state, "ipv6_address", quest->ipv6.fixed);
    if (quest->ipv4.fixed)
        tf_append(quest->state, "addresses", tf_value_new_string(quest->ipv4.fixed));
    if (quest->ipv6.fixed)
        tf_append(quest->state, "addresses", tf_value_new_string(quest->ipv6.fixed));
    return true;
}

static void give_ipv6_a_moment(const Quest *quest)
{
    const Guest *guest = quest->life->guest;
    g_autoptr(VmWait) wait =
        guest_wait_new(guest, GUESTIP_MODE_WAIT, IPV6_GRACE_MILLISECONDS, NULL);

    if (wait && wait_add_family(wait, number_text(quest->nic).text, GUESTIP_FAMILY_IPV6, NULL) &&
        guest_wait_run(guest, wait, NULL))
        store_family(quest, &quest->ipv6, vm_wait_get_result(wait));
}

static bool reports_addresses(const Life *life)
{
    return guest_is_running(life->guest) &&
           tf_get_bool(life->job.call->state, "define_connection_info");
}

bool telmate_wait(Life *life, GError **error)
{
    TfCall *call = life->job.call;
    g_auto(Quest) quest = quest_for(life);

    if (!tf_get_bool(call->state, "define_connection_info"))
        warn_of_idle_rules(call, "network", "define_connection_info is false");
    else if (!guest_has_agent(life->guest))
        warn_of_idle_rules(call, "network", "the agent is not enabled");
    if (!reports_addresses(life))
        return store_nothing(call->state);
    if (!needs_agent(&quest))
        return store_static(&quest);

    g_autoptr(VmWait) wait = run(&quest, GUESTIP_MODE_WAIT, error);

    if (!wait)
        return false;

    const GuestipResult *result = vm_wait_get_result(wait);

    vm_wait_store(wait, call->state);
    store_defaults(&quest, result);
    if (guestip_result_get_status(result) == GUESTIP_STATUS_READY && quest.ipv4.awaited &&
        !tf_get_bool(call->state, "skip_ipv6") &&
        !tf_get_nonempty(call->state, quest.ipv6.attribute))
        give_ipv6_a_moment(&quest);
    return vm_wait_report(wait, call, quest.has_rules ? "network" : "agent_timeout",
                          !quest.has_rules);
}

bool telmate_look(Life *life, GError **error)
{
    g_auto(Quest) quest = quest_for(life);

    if (!reports_addresses(life))
        return store_nothing(quest.state);
    if (!needs_agent(&quest))
        return store_static(&quest);

    g_autoptr(VmWait) wait = run(&quest, GUESTIP_MODE_GET, error);

    if (!wait)
        return false;

    warn_of_shared_address(life->job.call, NULL, vm_wait_get_result(wait));

    const VmRefresh outcome = vm_wait_refresh(wait, quest.state);

    if (outcome == VM_REFRESH_RENEWED || outcome == VM_REFRESH_LOST ||
        !tf_get_nonempty(quest.state, "ssh_port"))
        store_defaults(&quest, vm_wait_get_result(wait));
    return true;
}
