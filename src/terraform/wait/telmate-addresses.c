/* Chooses the addresses that a proxmox_vm_qemu reports. */
#include "terraform/wait/telmate-addresses.h"

#include "terraform/wait/conditions.h"

const char *const telmate_address_outputs[] = { "default_ipv4_address", "default_ipv6_address",
                                                "ssh_host", "ssh_port", NULL };

/* Gives "10.0.0.5" for "10.0.0.5/24", and NULL for a setting such as "dhcp". */
static char *parse_static_address(const char *setting)
{
    const char *slash = setting ? strchr(setting, '/') : NULL;

    return slash ? g_strndup(setting, slash - setting) : NULL;
}

/* Gives the N of netN for a `network` block. Before version 3, that is the block's position. */
static int nic_number(const TfValue *state, size_t index)
{
    const TfValue *id = tf_get(tf_item(state, "network", index), "id");

    return id ? (int)tf_get_int(id, NULL) : (int)index;
}

TelmateAddressPlan telmate_addresses_plan(const TfValue *state, const char *ip, const char *ip6,
                                          bool has_custom_network)
{
    const bool skip_ipv4 = tf_get_bool(state, "skip_ipv4");
    const TfValue *nic = NULL;
    TelmateAddressPlan plan = {
        .nic = -1,
        .ipv4 = { "default_ipv4_address", GUESTIP_FAMILY_IPV4,
                  .static_address = parse_static_address(ip) },
        .ipv6 = { "default_ipv6_address", GUESTIP_FAMILY_IPV6,
                  .static_address = parse_static_address(ip6) },
        .has_rules = conditions_have_rules(tf_get(state, "network")),
    };

    for (size_t i = 0; i < tf_count(state, "network"); i++) {
        if (!nic || nic_number(state, i) < plan.nic) {
            nic = tf_item(state, "network", i);
            plan.nic = nic_number(state, i);
        }
    }
    if (!nic || block_has_rule_lists(nic) || tf_get_bool(nic, "link_down"))
        return plan;
    plan.ipv4.awaited =
        !skip_ipv4 && !plan.ipv4.static_address && (ip || !ip6 || has_custom_network);
    plan.ipv6.awaited = !tf_get_bool(state, "skip_ipv6") && !plan.ipv6.static_address &&
                        (ip6 || (skip_ipv4 && !plan.ipv4.static_address));
    return plan;
}

void telmate_addresses_plan_clear(TelmateAddressPlan *plan)
{
    g_free(plan->ipv4.static_address);
    g_free(plan->ipv6.static_address);
}

static bool add_family(const TelmateAddressPlan *plan, VmWait *wait, GuestipFamily family,
                       GError **error)
{
    g_autofree char *selector = g_strdup_printf("%d", plan->nic);

    return conditions_add_family(wait, selector, family, error);
}

/* If only IPv4 is awaited, the NIC gets the default rule, which may settle for a second best such
 * as an IPv6 address. If both families are awaited, each has to come. */
bool telmate_addresses_add_conditions(const TelmateAddressPlan *plan, const TfValue *state,
                                      VmWait *wait, GError **error)
{
    for (size_t i = 0; i < tf_count(state, "network"); i++) {
        const int number = nic_number(state, i);
        const bool by_default = number == plan->nic && plan->ipv4.awaited && !plan->ipv6.awaited;

        if (!conditions_add_nic(wait, tf_item(state, "network", i), number, by_default, error))
            return false;
    }
    if (!plan->ipv6.awaited)
        return true;
    return (!plan->ipv4.awaited || add_family(plan, wait, GUESTIP_FAMILY_IPV4, error)) &&
           add_family(plan, wait, GUESTIP_FAMILY_IPV6, error);
}

static bool suits_output(const GuestipAddress *address, const TelmateFamilyPlan *family)
{
    return guestip_address_get_family(address) == family->family &&
           !guestip_address_is_link_local(address);
}

/* Gives the NIC's best address of a family. If there are no rules and the NIC still has the stored
 * address, that one stays, so that a refresh changes nothing without need. */
static const char *find_best_on_nic(const TelmateAddressPlan *plan, const TelmateFamilyPlan *family,
                                    const char *stored, const GuestipResult *result)
{
    const GuestipAddress *best = NULL;

    for (size_t i = 0; i < guestip_result_get_n_interfaces(result); i++) {
        const GuestipInterface *interface = guestip_result_get_interface(result, i);

        for (size_t j = 0; j < guestip_interface_get_n_addresses(interface); j++) {
            const GuestipAddress *address = guestip_interface_get_address(interface, j);

            if (guestip_interface_get_nic(interface) != plan->nic ||
                !suits_output(address, family) || guestip_address_get_rank(address) < 0)
                continue;
            if (!plan->has_rules && g_strcmp0(guestip_address_get_text(address), stored) == 0)
                return guestip_address_get_text(address);
            if (!best || guestip_address_get_rank(address) < guestip_address_get_rank(best))
                best = address;
        }
    }
    return best ? guestip_address_get_text(best) : NULL;
}

/* Gives the address that met a rule on the NIC. A second best also counts if it is on an interface
 * that belongs to no NIC. */
static const char *find_match(const TelmateAddressPlan *plan, const TelmateFamilyPlan *family,
                              const GuestipResult *result)
{
    for (size_t i = 0; i < guestip_result_get_n_matches(result); i++) {
        const GuestipAddress *address = guestip_result_get_match(result, i);
        const int nic = guestip_interface_get_nic(guestip_address_get_interface(address));

        if ((nic < 0 || nic == plan->nic) && suits_output(address, family))
            return guestip_address_get_text(address);
    }
    return NULL;
}

/* An address that met one of the user's rules comes first, and then a static one. */
static void store_family(const TelmateAddressPlan *plan, const TelmateFamilyPlan *family,
                         TfValue *state, const GuestipResult *result)
{
    const char *stored = tf_get_nonempty(state, family->output);
    const char *match = result ? find_match(plan, family, result) : NULL;
    const char *best = result ? find_best_on_nic(plan, family, stored, result) : NULL;
    const char *by_rule = plan->has_rules ? match : NULL;

    tf_set_string(state, family->output, by_rule ?: family->static_address ?: best ?: match ?: "");
}

void telmate_addresses_store(const TelmateAddressPlan *plan, TfValue *state,
                             const GuestipResult *result)
{
    store_family(plan, &plan->ipv4, state, result);
    store_family(plan, &plan->ipv6, state, result);
    tf_set_string(state, "ssh_host",
                  tf_get_nonempty(state, plan->ipv4.output)
                      ?: tf_get_string(state, plan->ipv6.output));
    tf_set_string(state, "ssh_port", "22");
}

void telmate_addresses_store_static(const TelmateAddressPlan *plan, TfValue *state)
{
    const char *ipv4 = plan->ipv4.static_address;
    const char *ipv6 = plan->ipv6.static_address;

    telmate_addresses_store(plan, state, NULL);
    results_clear(state);
    tf_set_string(state, "address", ipv4 ?: ipv6);
    tf_set_string(state, "ipv4_address", ipv4);
    tf_set_string(state, "ipv6_address", ipv6);
    if (ipv4)
        tf_append(state, "addresses", tf_value_new_string(ipv4));
    if (ipv6)
        tf_append(state, "addresses", tf_value_new_string(ipv6));
}

void telmate_addresses_store_none(TfValue *state)
{
    for (const char *const *output = telmate_address_outputs; *output; output++)
        tf_set_string(state, *output, "");
}

/* Version 2.9 has no IPv6 output. */
bool telmate_addresses_ipv6_may_follow(const TelmateAddressPlan *plan, const TfValue *state)
{
    return plan->ipv4.awaited && !tf_get_bool(state, "skip_ipv6") &&
           tf_has_member(state, plan->ipv6.output) && !tf_get_nonempty(state, plan->ipv6.output);
}

void telmate_addresses_wait_for_ipv6(const TelmateAddressPlan *plan, TfValue *state, VmWait *wait,
                                     GuestipClient *client, GCancellable *cancellable)
{
    if (add_family(plan, wait, GUESTIP_FAMILY_IPV6, NULL) &&
        vm_wait_run(wait, client, cancellable, NULL))
        store_family(plan, &plan->ipv6, state, vm_wait_get_result(wait));
}
