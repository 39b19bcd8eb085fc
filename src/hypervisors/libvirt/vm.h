/* The state that the back end keeps for one libvirt domain while a wait follows it. Only the event
 * loop uses it: a worker thread is given copies of what it needs. */
#pragma once

#include "hypervisors/agent/agent.h"
#include "hypervisors/libvirt/connection.h"
#include "hypervisors/libvirt/look-wire.h"
#include "hypervisors/libvirt/look.h"
#include "hypervisors/libvirt/passthrough.h"

typedef struct LookJob LookJob;

struct Vm {
    Connection *connection;
    const VmListener *listener;
    char *uuid;

    /* What the latest look at the machine found. */
    DomainDef *domain; /* NULL before the first look */
    LibvirtHostInfo host_info;
    int run_id;           /* libvirt's id of the running domain; 0 if not yet seen in this boot */
    int64_t balloon_time; /* see libvirt_read_balloon_time() */

    /* What is known of the present boot. */
    LibvirtBoot *boot;
    unsigned boot_count; /* grows with each boot, so that an older look can be recognised */
    GuestActivity activity;
    Observation *neighbours; /* the result of the latest look at the neighbour table, or NULL */
    LibvirtCapture *capture; /* NULL until the guest's frames are wanted */

    /* While the agent is disconnected it is not asked, because an event will tell of its return. */
    bool agent_is_disconnected;
    bool agent_was_asked;

    /* Whether a call has shown that we may ask the agent. A URI can name the daemon's read-only
     * socket, and nothing but a refused call reveals that. */
    bool agent_is_allowed;

    /* The looks that are under way. */
    LookJob *looks[N_TOPICS];
    GTask *remote_table_task; /* waits for the neighbour table of a remote host */
    Agent *agent;             /* for the topics that need passed-through commands, or NULL */
    Passthrough *passthrough; /* the command that `agent` is waiting for, or NULL */
};

/* Makes a Vm and adds it to the connection, which then passes it the events that concern it. */
Vm *libvirt_vm_new(Connection *connection, const FoundVm *found, const VmListener *listener);

/* No look may be under way. */
void libvirt_vm_free(Vm *vm);

/* The connection's VMs that have a NIC with that MAC, as an array of Vm, or NULL if none has. */
const GPtrArray *libvirt_vms_with_mac(const Connection *connection, const Mac *mac);

/* Tells the engine that those topics may have changed, so that it looks at them again. */
void libvirt_vm_notify(const Vm *vm, TopicSet topics);

/* The time on the event loop's clock. */
int64_t libvirt_vm_now(const Vm *vm);

/* Stores what a look at the machine has found, and notices reboots and changed devices. */
void libvirt_vm_update_machine(Vm *vm, const LibvirtLook *look);

void libvirt_vm_handle_event(Vm *vm, LibvirtEventKind kind);

/* Has the leases looked at again, if one of the VM's NICs is on that bridge. */
void libvirt_vm_handle_lease_change(Vm *vm, const char *bridge);

/* Has the neighbours looked at again, if this entry for one of the VM's MACs is new. */
void libvirt_vm_handle_neighbour(Vm *vm, const Neighbour *neighbour);
