/* Asks guests whether they hold an address, from the remote host that they run on. This is used
 * when libvirt is reached by ssh, and does there what wire/datagram-asker.h does on this host.
 *
 * It logs in once more, when first needed, and runs remote-asker.sh, which needs bash and ip on
 * that host and uses ping if it can. The same login reads the host's neighbour table and tries the
 * guests' TCP ports. */
#pragma once

#include "hypervisors/libvirt/domain-xml.h"
#include "loop/loop.h"
#include "wire/received-answer.h"

typedef struct RemoteAsker RemoteAsker;

typedef struct {
    ReceivedAnswerFunc on_answer;

    /* Receives the result of libvirt_remote_asker_read_table(): an array of Neighbour, or NULL if
     * the table could not be read. */
    void (*on_table)(const GArray *table, void *data);
    void *data;
} RemoteListener;

/* Takes over ssh, which is a command from libvirt_uri_ssh_command(). It does not log in yet. */
RemoteAsker *libvirt_remote_asker_new(Loop *loop, char **ssh, const RemoteListener *listener);
void libvirt_remote_asker_free(RemoteAsker *asker);

/* Gives a sentence on why the host has refused us a shell, or NULL if it has not. */
const char *libvirt_remote_asker_failure(const RemoteAsker *asker);

/* Sends one question. It gives ASKED_NOT_YET while the login is under way or the host is busy, and
 * ASKED_NOT_AT_ALL if the host has refused us a shell. */
AskedBy libvirt_remote_asker_ask(RemoteAsker *asker, const Question *question,
                                 const DomainNic *nic);

/* Starts to read the host's neighbour table, or returns false if there is no shell at present.
 * Calls that overlap share one result. */
bool libvirt_remote_asker_read_table(RemoteAsker *asker);

/* These implement the Backend entries relay and tunnel_command. */
int libvirt_remote_asker_relay(RemoteAsker *asker, const Address *address, uint16_t port,
                               bool wants_greeting);
char **libvirt_remote_asker_tunnel_command(const RemoteAsker *asker, const Address *address,
                                           uint16_t port);
