/* A look at the guest's interfaces, through its agent. */
#include "hypervisors/libvirt/errors.h"
#include "hypervisors/libvirt/look.h"

static void add_interface(Observation *observation, const virDomainInterface *reported,
                          bool from_guest, Standing standing)
{
    Mac mac;
    const bool has_mac = reported->hwaddr && mac_parse(reported->hwaddr, &mac);

    /* The other sources give the name of the host's device, and 0 for a prefix they do not know. */
    Interface *interface = observation_add_interface(
        observation, from_guest ? reported->name : NULL, has_mac ? &mac : NULL);

    for (unsigned i = 0; i < reported->naddrs; i++) {
        Address address;
        if (!reported->addrs[i].addr || !address_parse(reported->addrs[i].addr, &address))
            continue;
        if (from_guest || reported->addrs[i].prefix > 0)
            address_set_prefix(&address, reported->addrs[i].prefix);
        interface_add_address(interface, &address, standing);
    }
}

Observation *look_through_libvirt(const Look *look, virDomainInterfaceAddressesSource source,
                                  Standing standing)
{
    const bool from_guest = source == VIR_DOMAIN_INTERFACE_ADDRESSES_SRC_AGENT;
    g_autofree virDomainInterface **interfaces = NULL;
    const int count = virDomainInterfaceAddresses(look->handle, &interfaces, source, 0);

    if (count < 0)
        return NULL;

    Observation *observation = observation_new();
    for (int i = 0; i < count; i++) {
        add_interface(observation, interfaces[i], from_guest, standing);
        virDomainInterfaceFree(interfaces[i]);
    }
    return observation;
}

static Observation *ask_agent(const Look *look)
{
    return look_through_libvirt(look, VIR_DOMAIN_INTERFACE_ADDRESSES_SRC_AGENT, STANDING_CURRENT);
}

/* A frozen agent refuses nearly everything. Asking whether it is frozen would taint the domain. */
static bool agent_serves_other_commands(virDomain *handle)
{
    long long seconds = 0;
    unsigned nanoseconds = 0;
    if (virDomainGetTime(handle, &seconds, &nanoseconds, 0) == 0)
        return true;

    g_autofree char *name = virDomainGetHostname(handle, VIR_DOMAIN_GET_HOSTNAME_AGENT);
    return name != NULL;
}

Observation *look_at_agent(Look *look, GError **error)
{
    g_autoptr(Observation) observation = ask_agent(look);

    if (!observation && agent_refusal_is_ambiguous(virGetLastError())) {
        if (!agent_serves_other_commands(look->handle)) {
            g_propagate_error(error, error_agent_frozen());
            return NULL;
        }
        observation = ask_agent(look); /* It may have thawed in between. */
    }
    if (!observation) {
        g_propagate_error(error, error_from_agent(virGetLastError()));
        return NULL;
    }
    return observation_check_limits(observation, error) ? g_steal_pointer(&observation) : NULL;
}
