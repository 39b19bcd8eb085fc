/* Implements the calls that read a GuestipResult, and its interfaces and addresses. */
#include "engine/vm-result.h"

const char *guestip_status_name(GuestipStatus status)
{
    static const char *const names[] = {
        [GUESTIP_STATUS_READY] = "ready",         [GUESTIP_STATUS_NOT_READY] = "not-ready",
        [GUESTIP_STATUS_TIMEOUT] = "timeout",     [GUESTIP_STATUS_FAILED] = "failed",
        [GUESTIP_STATUS_CANCELLED] = "cancelled",
    };
    return (size_t)status < G_N_ELEMENTS(names) ? names[status] : NULL;
}

GuestipResult *guestip_result_copy(const GuestipResult *result)
{
    return result_ref(result);
}

void guestip_result_free(GuestipResult *result)
{
    if (result)
        result_unref(result);
}

const char *guestip_result_get_name(const GuestipResult *result)
{
    return result->name;
}

const char *guestip_result_get_host_name(const GuestipResult *result)
{
    return result->host_name ? result->host_name : result->name;
}

static const char *const *list_or_empty(char *const *list)
{
    static const char *const empty[] = { NULL };
    return list ? (const char *const *)list : empty;
}

const char *const *guestip_result_get_tags(const GuestipResult *result)
{
    return list_or_empty(result->labels.tags);
}

const char *guestip_result_get_pool(const GuestipResult *result)
{
    return result->labels.pool;
}

const char *guestip_result_get_node(const GuestipResult *result)
{
    return result->labels.node;
}

const char *guestip_result_get_id(const GuestipResult *result)
{
    return result->id;
}

bool guestip_result_is_from_pattern(const GuestipResult *result)
{
    return result->from_pattern;
}

GuestipStatus guestip_result_get_status(const GuestipResult *result)
{
    return result->status;
}

const char *guestip_result_get_state(const GuestipResult *result)
{
    return vm_state_name(result->verdict->state);
}

const char *guestip_result_get_reason(const GuestipResult *result)
{
    return reason_name(result->reason);
}

bool guestip_result_reached_hypervisor(const GuestipResult *result)
{
    /* A cluster can list a VM although the node that holds it does not answer. */
    if (result->id)
        return result->verdict->state != VM_STATE_UNKNOWN || result->reason != REASON_UNREACHABLE;
    return result->reason == REASON_NO_SUCH_VM || result->reason == REASON_AMBIGUOUS_VM;
}

bool guestip_result_is_refusal(const GuestipResult *result)
{
    return reason_is_refusal(result->reason);
}

bool guestip_result_is_unchecked(const GuestipResult *result)
{
    return reason_is_refusal(result->reason) || result->reason == REASON_UNREACHABLE ||
           result->reason == REASON_AMBIGUOUS_VM;
}

bool guestip_result_proves_no_address(const GuestipResult *result)
{
    const Reason reason = result->reason;

    /* Only the agent lists all of a guest's addresses. The other sources see just a part. */
    if (reason == REASON_NO_ADDRESS || reason == REASON_RULES_UNMET || reason == REASON_NO_SUCH_NIC)
        return result_source(result) == TOPIC_AGENT;
    return reason == REASON_NO_SUCH_VM;
}

const char *guestip_result_get_message(const GuestipResult *result)
{
    return result->message;
}

static const void *item_or_null(const GPtrArray *list, size_t index)
{
    return index < list->len ? list->pdata[index] : NULL;
}

size_t guestip_result_get_n_warnings(const GuestipResult *result)
{
    return result->warnings->len;
}

const char *guestip_result_get_warning(const GuestipResult *result, size_t index)
{
    return item_or_null(result->warnings, index);
}

const char *guestip_result_get_address(const GuestipResult *result)
{
    return guestip_result_get_address_of_family(result, GUESTIP_FAMILY_EITHER);
}

const char *guestip_result_get_address_of_family(const GuestipResult *result, GuestipFamily family)
{
    const GuestAddress *address = verdict_main_address_of_family(result->verdict, (Family)family);
    return address && result->status == GUESTIP_STATUS_READY ? address->text.text : NULL;
}

const char *guestip_result_get_second_best(const GuestipResult *result)
{
    return result_second_best(result);
}

bool guestip_result_is_confirmed(const GuestipResult *result)
{
    return result_is_confirmed(result);
}

const char *guestip_result_get_source(const GuestipResult *result)
{
    const Topic source = result_source(result);
    return source == TOPIC_MACHINE ? NULL : topic_name(source);
}

const char *guestip_result_get_jump_host(const GuestipResult *result)
{
    if (result->status != GUESTIP_STATUS_READY ||
        verdict_reach(result->verdict) != REACH_REMOTE_NAT)
        return NULL;
    return result->verdict->jump_host;
}

const char *const *guestip_result_get_host_keys(const GuestipResult *result)
{
    return list_or_empty(result->access.host_keys);
}

const char *guestip_result_get_connect_address(const GuestipResult *result)
{
    return result->access.address;
}

uint16_t guestip_result_get_connect_port(const GuestipResult *result)
{
    return result->access.port;
}

const char *const *guestip_result_get_tunnel_command(const GuestipResult *result)
{
    return (const char *const *)result->access.tunnel_command;
}

size_t guestip_result_get_n_matches(const GuestipResult *result)
{
    return result->status == GUESTIP_STATUS_READY ? result->verdict->matches->len : 0;
}

static const Match *match_or_null(const GuestipResult *result, size_t index)
{
    return index < guestip_result_get_n_matches(result) ? verdict_match(result->verdict, index)
                                                        : NULL;
}

const GuestipAddress *guestip_result_get_match(const GuestipResult *result, size_t index)
{
    const Match *match = match_or_null(result, index);
    return match ? match->address : NULL;
}

size_t guestip_result_get_match_condition(const GuestipResult *result, size_t index)
{
    const Match *match = match_or_null(result, index);
    return match ? match->condition : SIZE_MAX;
}

size_t guestip_result_get_match_rule(const GuestipResult *result, size_t index)
{
    const Match *match = match_or_null(result, index);
    return match ? match->rule : SIZE_MAX;
}

size_t guestip_result_get_n_interfaces(const GuestipResult *result)
{
    return result->verdict->guest->interfaces->len;
}

const GuestipInterface *guestip_result_get_interface(const GuestipResult *result, size_t index)
{
    return item_or_null(result->verdict->guest->interfaces, index);
}

const char *guestip_interface_get_name(const GuestipInterface *interface)
{
    return interface->name;
}

const char *guestip_interface_get_mac(const GuestipInterface *interface)
{
    return interface->has_mac ? interface->mac_text.text : NULL;
}

int guestip_interface_get_nic(const GuestipInterface *interface)
{
    return interface->nic;
}

size_t guestip_interface_get_n_addresses(const GuestipInterface *interface)
{
    return interface->addresses->len;
}

const GuestipAddress *guestip_interface_get_address(const GuestipInterface *interface, size_t index)
{
    return index < interface->addresses->len ? interface_address(interface, index) : NULL;
}

const char *guestip_address_get_text(const GuestipAddress *address)
{
    return address->text.text;
}

GuestipFamily guestip_address_get_family(const GuestipAddress *address)
{
    return (GuestipFamily)address->address.family;
}

int guestip_address_get_prefix(const GuestipAddress *address)
{
    return address->address.prefix;
}

int guestip_address_get_rank(const GuestipAddress *address)
{
    return address->rank;
}

bool guestip_address_is_confirmed(const GuestipAddress *address)
{
    return address->confirmed;
}

bool guestip_address_is_link_local(const GuestipAddress *address)
{
    return address_is_link_local(&address->address);
}

const GuestipInterface *guestip_address_get_interface(const GuestipAddress *address)
{
    return address->interface;
}
