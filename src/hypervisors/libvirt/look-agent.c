/* Reads a guest's interfaces and addresses from its agent. */
#include "core/agent-reply.h"
#include "hypervisors/agent/agent.h"
#include "hypervisors/libvirt/agent-errors.h"
#include "hypervisors/libvirt/look.h"

#include <libvirt/libvirt-qemu.h>
#include <string.h>

static void add_interface(Observation *observation, const virDomainInterface *reported,
                          bool from_guest, AddressValidity validity)
{
    Mac mac;
    const bool has_mac = reported->hwaddr && mac_parse(reported->hwaddr, &mac);

    /* For a source other than the agent, libvirt gives the name of the host's device, which is of
     * no use here, and a prefix of 0 if it does not know the prefix. */
    Interface *interface = observation_add_interface(
        observation, from_guest ? reported->name : NULL, has_mac ? &mac : NULL);

    for (unsigned i = 0; i < reported->naddrs; i++) {
        Address address;
        if (!reported->addrs[i].addr || !address_parse(reported->addrs[i].addr, &address))
            continue;
        if (from_guest || reported->addrs[i].prefix > 0)
            address_set_prefix(&address, reported->addrs[i].prefix);
        interface_add_address(interface, &address, validity);
    }
}

Observation *libvirt_look_at_source(const LibvirtLook *look,
                                    virDomainInterfaceAddressesSource source,
                                    AddressValidity validity)
{
    const bool from_guest = source == VIR_DOMAIN_INTERFACE_ADDRESSES_SRC_AGENT;
    g_autofree virDomainInterface **interfaces = NULL;
    const int count = virDomainInterfaceAddresses(look->handle, &interfaces, source, 0);

    if (count < 0)
        return NULL;

    Observation *observation = observation_new();
    for (int i = 0; i < count; i++) {
        add_interface(observation, interfaces[i], from_guest, validity);
        virDomainInterfaceFree(interfaces[i]);
    }
    return observation;
}

/* An agent refuses nearly every command while the guest's file systems are frozen. Asking it
 * whether they are would need a passed-through command, which taints the domain, so this tries two
 * others. */
static bool agent_serves_other_commands(virDomain *handle)
{
    long long seconds = 0;
    unsigned nanoseconds = 0;
    if (virDomainGetTime(handle, &seconds, &nanoseconds, 0) == 0)
        return true;

    g_autofree char *name = virDomainGetHostname(handle, VIR_DOMAIN_GET_HOSTNAME_AGENT);
    return name != NULL;
}

static char *pass_through(const LibvirtLook *look, const char *command)
{
    g_autofree char *request = agent_format_request(command, NULL);
    return virDomainQemuAgentCommand(look->handle, request, look->time_limit, 0);
}

static bool agent_is_frozen(const LibvirtLook *look)
{
    if (look->time_limit == 0)
        return !agent_serves_other_commands(look->handle);

    g_autofree char *reply = pass_through(look, "guest-fsfreeze-status");
    return reply && strstr(reply, "\"frozen\"");
}

static Observation *read_interfaces(const char *text, GError **error)
{
    g_autoptr(json_object) reply = json_read(text, strlen(text), error);
    Observation *observation =
        reply ? agent_reply_read_interfaces(json_object_object_get(reply, "return"), error) : NULL;

    /* libvirt's own call reports an alias such as eth0:1 as eth0. The result must not depend on
     * which of the two ways was used, so the alias is cut off here too. */
    for (unsigned i = 0; observation && i < observation->interfaces->len; i++) {
        const Interface *interface = observation->interfaces->pdata[i];
        if (interface->name)
            g_strdelimit(interface->name, ":", '\0');
    }
    return observation;
}

/* Sets *error only for a reply that cannot be read. If the call itself fails, this gives NULL, and
 * virGetLastError() has the cause. */
static Observation *ask_agent(const LibvirtLook *look, GError **error)
{
    if (look->time_limit == 0)
        return libvirt_look_at_source(look, VIR_DOMAIN_INTERFACE_ADDRESSES_SRC_AGENT,
                                      VALIDITY_CURRENT);

    g_autofree char *text = pass_through(look, AGENT_INTERFACES_COMMAND);
    return text ? read_interfaces(text, error) : NULL;
}

Observation *libvirt_look_at_agent(LibvirtLook *look, GError **error)
{
    GError *bad_reply = NULL;
    g_autoptr(Observation) observation = ask_agent(look, &bad_reply);

    if (!observation && !bad_reply && libvirt_agent_refusal_is_ambiguous(virGetLastError())) {
        if (agent_is_frozen(look)) {
            g_propagate_error(error, libvirt_error_agent_frozen());
            return NULL;
        }
        observation = ask_agent(look, &bad_reply); /* It may have thawed in between. */
    }
    if (!observation) {
        g_propagate_error(error,
                          bad_reply ? bad_reply : libvirt_error_from_agent(virGetLastError()));
        return NULL;
    }
    return observation_check_limits(observation, error) ? g_steal_pointer(&observation) : NULL;
}
