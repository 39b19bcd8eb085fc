/* Reads a domain's state and its NICs. */
#include "hypervisors/libvirt/connect/errors.h"
#include "hypervisors/libvirt/firmware.h"
#include "hypervisors/libvirt/look.h"
#include "util/text.h"

static VmState vm_state(int state)
{
    switch (state) {
    case VIR_DOMAIN_RUNNING:
    case VIR_DOMAIN_BLOCKED:
    case VIR_DOMAIN_SHUTDOWN:
        return VM_STATE_RUNNING;
    case VIR_DOMAIN_PAUSED:
    case VIR_DOMAIN_PMSUSPENDED:
        return VM_STATE_PAUSED;
    case VIR_DOMAIN_SHUTOFF:
    case VIR_DOMAIN_CRASHED:
        return VM_STATE_OFF;
    default:
        return VM_STATE_UNKNOWN;
    }
}

static void add_next_step(Observation *observation, const char *name, int state, int reason)
{
    if (observation->state == VM_STATE_RUNNING)
        return;

    g_autofree char *word = text_shell_word(name);
    if (state == VIR_DOMAIN_SHUTOFF)
        observation_add_note(observation, "`virsh start %s` starts it.", word);
    else if (state == VIR_DOMAIN_CRASHED)
        observation_add_note(observation, "It has crashed; `virsh reset %s` boots it anew.", word);
    else if (state == VIR_DOMAIN_PMSUSPENDED)
        observation_add_note(observation, "It is asleep; `virsh dompmwakeup %s` wakes it.", word);
    else if (state == VIR_DOMAIN_PAUSED && reason == VIR_DOMAIN_PAUSED_IOERROR)
        observation_add_note(observation, "A disk failed or is full: see `virsh domblkerror %s`.",
                             word);
    else if (state == VIR_DOMAIN_PAUSED && reason == VIR_DOMAIN_PAUSED_USER)
        observation_add_note(observation, "`virsh resume %s` resumes it.", word);
}

static Reach reach_of(const DomainNic *nic, const NetworkDef *network,
                      const LibvirtHostInfo *host_info)
{
    if (nic->attachment == ATTACHMENT_USER_NAT)
        return REACH_USER_NAT;
    if (nic->attachment == ATTACHMENT_MACVTAP && !host_info->remote)
        return REACH_MACVTAP;
    if (host_info->remote && network && libvirt_network_is_private(network))
        return REACH_REMOTE_NAT;
    return REACH_DIRECT;
}

static void add_nic(Observation *observation, const LibvirtLook *look, const DomainNic *described)
{
    /* The NIC is worth listing even if its network cannot be read. */
    g_autoptr(NetworkDef) network =
        libvirt_network_cache_get(look->networks, look->connection, described, NULL);
    Nic *nic = observation_add_nic(observation, described->index, &described->mac);

    nic->link_down = described->link_down;
    nic->reach = reach_of(described, network, &look->host_info);
    if (libvirt_host_is_local(&look->host_info))
        g_array_append_vals(nic->forwards, described->forwards->data, described->forwards->len);
    if (network)
        libvirt_network_append_reserved(network, &described->mac, nic->declared);
}

/* The frames are counted first. Firmware that has received one has already set up its NIC. If we
 * saw the boot begin, the last boot's entries are known by their age, so firmware is not looked
 * for. */
static void sample_activity(LibvirtLook *look)
{
    look->activity = libvirt_boot_sample_activity(look->boot, look->handle, look->domain);
    look->activity.may_be_in_firmware = !look->activity.saw_boot &&
                                        libvirt_host_is_local(&look->host_info) &&
                                        libvirt_may_be_in_firmware(look->domain);
}

Observation *libvirt_look_at_machine(LibvirtLook *look, GError **error)
{
    int state = 0;
    int reason = 0;

    /* The state comes last, so that a VM that stops in between is not taken for a running one that
     * has no devices. */
    g_autofree char *xml = virDomainGetXMLDesc(look->handle, 0);
    if (!xml || virDomainGetState(look->handle, &state, &reason, 0) < 0) {
        libvirt_set_error_from_last_call(error, "describe the VM");
        return NULL;
    }

    g_clear_pointer(&look->domain, libvirt_domain_unref);
    look->domain = libvirt_domain_parse(xml, error);
    if (!look->domain)
        return NULL;

    Observation *observation = observation_new();
    observation->state = vm_state(state);
    observation->jump_host = g_strdup(look->host_info.jump_host);
    add_next_step(observation, look->domain->name, state, reason);
    for (unsigned i = 0; i < look->domain->nics->len; i++)
        add_nic(observation, look, libvirt_domain_nic(look->domain, i));

    look->run_id = (int)virDomainGetID(look->handle);
    observation->announces_reboots = look->host_info.has_events;
    if (!look->host_info.has_events && observation->state == VM_STATE_RUNNING)
        look->balloon_time = libvirt_read_balloon_time(look->handle, look->domain);
    if (look->wants_activity)
        sample_activity(look);
    return observation;
}
