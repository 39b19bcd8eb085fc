/* Looking at a guest through its QEMU guest agent.
 *
 * The agent tells the guest's interfaces and routes, and reads files that show its boot id, its SSH
 * host keys and cloud-init's progress. That works in the same way over the agent's own socket,
 * libvirt and Proxmox. So a back end supplies only an AgentTransport, which carries one command,
 * and passes its looks at AGENT_TOPICS on to agent_look(). */
#pragma once

#include "hypervisors/agent/error-code.h"
#include "hypervisors/backend.h"
#include "util/json-input.h"

#define AGENT_INTERFACES_COMMAND "guest-network-get-interfaces"

/* The domain for an error that the agent itself replied with. The code is an AgentErrorCode, and
 * the message is the reply's "desc". */
#define AGENT_ERROR (agent_error_quark())
GQuark agent_error_quark(void);

/* Makes an AGENT_ERROR. The description may have a hypervisor's words around the agent's. */
GError *agent_error_new(const char *description);

/* How commands reach the agent. An entry completes its task as a back end's entries do, or with an
 * AGENT_ERROR. At most one call is under way, and the next may begin from inside its completion. */
typedef struct {
    /* Completes the task with the "return" member of the reply, as a json_object. arguments is
     * borrowed, and may be NULL. If the transport cannot carry this command, it fails with
     * AGENT_ERROR_UNKNOWN_COMMAND.
     *
     * For AGENT_INTERFACES_COMMAND, the value may be NULL to say that the reply is the same as the
     * last one. That saves parsing it again. */
    void (*execute)(Vm *vm, const char *command, json_object *arguments, GTask *task);

    /* Optional: reads a whole file in the guest, and completes the task with GBytes. Without this
     * entry, files are read with the guest-file-* commands. */
    void (*read_file)(Vm *vm, const char *path, GTask *task);
} AgentTransport;

/* For a transport: returns the request as one line of JSON, without a line end. */
char *agent_format_request(const char *command, json_object *arguments);

/* For a transport: completes the task of execute() from the agent's whole reply, which is
 * borrowed. */
void agent_give_reply(GTask *task, json_object *reply);

typedef struct Agent Agent;

Agent *agent_new(const AgentTransport *transport, Vm *vm);

/* Gives up the agent. The transport is not called again, but it must still fail the call that is
 * under way, which then ends that look. */
void agent_close(Agent *agent);

/* Call this if the back end learns of a reboot. The next look at cloud-init then asks the guest,
 * and does not repeat an earlier answer. */
void agent_note_reboot(Agent *agent);

/* Implements Backend.look() for any of AGENT_TOPICS. */
void agent_look(Agent *agent, Topic topic, GTask *task);
