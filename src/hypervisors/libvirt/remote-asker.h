/* Asking guests from the host that they run on, when libvirt is reached by ssh. It does there what
 * the datagram asker does here, with one more login, which is made when it is first needed.
 * The same login tries the guests' ports. */
#pragma once

#include "hypervisors/libvirt/domain-xml.h"
#include "loop/loop.h"
#include "wire/received-answer.h"

typedef struct RemoteAsker RemoteAsker;

typedef struct {
    ReceivedAnswerFunc on_answer;

    /* Ends libvirt_remote_asker_read_table(), with an array of Neighbour, or with NULL if it
     * failed. */
    void (*read_table)(const GArray *table, void *data);
    void *data;
} RemoteListener;

/* Takes over ssh, the command that libvirt_uri_ssh_command() gives. */
RemoteAsker *libvirt_remote_asker_new(Loop *loop, char **ssh, const RemoteListener *listener);
void libvirt_remote_asker_free(RemoteAsker *asker);

/* Why the host gives no shell, as a sentence; NULL unless that is so. */
const char *libvirt_remote_asker_failure(const RemoteAsker *asker);

AskedBy libvirt_remote_asker_ask(RemoteAsker *asker, const Question *question,
                                 const DomainNic *nic);

/* Returns false if the host gives no shell. Calls that overlap get one answer. */
bool libvirt_remote_asker_read_table(RemoteAsker *asker);

/* These do the Backend's relay() and tunnel_command(). */
int libvirt_remote_asker_relay(RemoteAsker *asker, const Address *address, uint16_t port,
                               bool wants_greeting);
char **libvirt_remote_asker_tunnel_command(const RemoteAsker *asker, const Address *address,
                                           uint16_t port);

/* Reads a line of `ip -s neighbour`, printed at that many seconds since the epoch. */
bool libvirt_remote_neighbour_parse(const char *line, int64_t printed_at, Neighbour *entry);
