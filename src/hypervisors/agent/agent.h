/* Asking a QEMU guest agent for interfaces, routes and cloud-init's progress, over whatever carries
 * its commands: its own socket, libvirt or Proxmox. */
#pragma once

#include "hypervisors/agent/error-code.h"
#include "hypervisors/backend.h"
#include "util/json-input.h"

#define AGENT_INTERFACES_COMMAND "guest-network-get-interfaces"

/* The agent's own error reply, with its "desc" as the message. */
#define AGENT_ERROR (agent_error_quark())
GQuark agent_error_quark(void);

/* description may have a hypervisor's words around the agent's. */
GError *agent_error_new(const char *description);

/* Entries complete their tasks as a back end's do, or with an AGENT_ERROR. One call is under way at
 * most, and the next may begin from inside its completion. */
typedef struct {
    /* Gives a json_object: the reply's "return". arguments is borrowed, and may be NULL. A command
     * that cannot be carried is an AGENT_ERROR_UNKNOWN_COMMAND. For
     * AGENT_INTERFACES_COMMAND it may give NULL, which means the same value as it gave last. */
    void (*execute)(Vm *vm, const char *command, json_object *arguments, GTask *task);

    /* Optional, in place of the guest-file- commands. Gives the whole file as GBytes. */
    void (*read_file)(Vm *vm, const char *path, GTask *task);
} AgentTransport;

/* For a transport: the request as one line of JSON, without a line end. */
char *agent_format_request(const char *command, json_object *arguments);

/* For a transport: completes execute's task from the agent's whole reply, which is borrowed. */
void agent_give_reply(GTask *task, json_object *reply);

typedef struct Agent Agent;

Agent *agent_new(const AgentTransport *transport, Vm *vm);

/* The transport is not called again. A look under way ends when the transport fails its call. */
void agent_close(Agent *agent);

/* For a back end that hears of reboots: what is known of cloud-init is checked at the next look. */
void agent_note_reboot(Agent *agent);

/* Does a back end's look at any of AGENT_TOPICS. */
void agent_look(Agent *agent, Topic topic, GTask *task);
