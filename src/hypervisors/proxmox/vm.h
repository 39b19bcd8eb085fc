/* A guest that is being followed, and the requests that are made about it. */
#pragma once

#include "hypervisors/agent/agent.h"
#include "hypervisors/proxmox/connection.h"
#include "hypervisors/proxmox/guest-list.h"

enum {
    REQUESTS_PER_SECOND = 5
};

/* What was last read of a guest, and when. */
typedef struct {
    Observation *nics; /* NULL until the config has been read */
    bool agent_enabled;
    bool is_template;
    char *lock;
    int64_t config_read;
    bool config_used;     /* an answer has rested on it since */
    bool config_outdated; /* the guest has started or stopped since */

    VmState state;   /* unknown until read */
    char *run_state; /* QEMU's word for a paused one */
    char *state_lock;
    Boot boot; /* as last seen while it ran */
    int64_t state_read;
    bool state_doubted;      /* the guest was silent since */
    bool state_contradicted; /* a call found it stopped since */
} Machine;

struct Vm {
    Connection *connection;
    const VmListener *listener; /* NULL once detached */
    Guest *guest;
    Node *node;
    Machine machine;
    Agent *agent;

    GQueue requests; /* the first is under way, or waits for its turn */
    Timer turn;
    int64_t turns[REQUESTS_PER_SECOND]; /* when the next requests may start, soonest first */

    bool answers;     /* its agent did, when last asked */
    bool port_closed; /* by the latest hint */
    bool hint_misleads;
    int64_t hint_read;
};

Vm *proxmox_vm_attach(Connection *connection, const FoundVm *found, const VmListener *listener);
void proxmox_vm_detach(Vm *vm);

/* The reply lasts until it returns, but its error may be stolen. */
typedef void (*VmReplyFunc)(Vm *vm, ProxmoxReply *reply, void *data);

/* Sends a request whose path is relative to the guest's, such as "status/current", and follows the
 * guest to another node if need be. A guest that is gone gives REASON_NO_SUCH_VM. Once the Vm is
 * detached the reply is G_IO_ERROR_CANCELLED, and done must not ask again. */
void proxmox_vm_request(Vm *vm, const ProxmoxRequest *request, VmReplyFunc done, void *data);

int64_t proxmox_vm_now(const Vm *vm);

/* Whether more guests are followed on its node than can be asked at once. */
bool proxmox_vm_is_in_crowd(const Vm *vm);
