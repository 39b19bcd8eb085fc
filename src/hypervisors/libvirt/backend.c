/* The table through which the engine uses libvirt. Start here to follow any request. */
#include "hypervisors/backend.h"

#include "hypervisors/libvirt/connection.h"
#include "hypervisors/libvirt/find.h"
#include "hypervisors/libvirt/vm-ask.h"
#include "hypervisors/libvirt/vm-look.h"

/* The engine may have more looks at agents under way than there can be calls. So when all of those
 * calls hang, one more VM still gets its turn, and is told why it has no answer. */
enum {
    MAX_AGENT_LOOKS = MAX_AGENT_CALLS + 2
};

static void detach(Vm *vm)
{
    libvirt_vm_abandon_looks(vm);
    libvirt_vm_free(vm);
}

const Backend libvirt_backend = {
    .poll_interval = {
        [TOPIC_MACHINE] = { 250, 2000 },
        [TOPIC_AGENT] = { 20, 1000 },
        [TOPIC_WIRE] = { 1000, 5000 },
        [TOPIC_LEASE] = { 100, 1000 },
        [TOPIC_NEIGHBOUR] = { 250, 2000 },
        [TOPIC_ROUTES] = { 100, 1000 },
        [TOPIC_CLOUD_INIT] = { 250, 1000 },
        [TOPIC_KEY_RENEWAL] = { 250, 1000 },
        [TOPIC_HOST_KEYS] = { 250, 1000 },
    },
    .max_agent_calls = MAX_AGENT_LOOKS,
    .open = libvirt_connection_open,
    .find = libvirt_find,
    .attach = libvirt_vm_new,
    .look = libvirt_vm_look,
    .ask = libvirt_vm_ask,
    .relay = libvirt_vm_relay,
    .tunnel_command = libvirt_vm_tunnel_command,
    .detach = detach,
    .close = libvirt_connection_close,
};
