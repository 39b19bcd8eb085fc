/* Has a remote host connect to its guests' TCP ports for us. */
#include "hypervisors/libvirt/remote-ports.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    int fd;
    bool has_outcome;
} Relay;

struct RemotePorts {
    GHashTable *relays; /* by id, as text */
    GString *commands;
    unsigned next_id;
};

static void relay_free(void *data)
{
    Relay *relay = data;
    close(relay->fd);
    g_free(relay);
}

RemotePorts *libvirt_remote_ports_new(void)
{
    RemotePorts *ports = g_new0(RemotePorts, 1);
    ports->relays = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, relay_free);
    ports->commands = g_string_new(NULL);
    return ports;
}

void libvirt_remote_ports_free(RemotePorts *ports)
{
    g_hash_table_unref(ports->relays);
    g_string_free(ports->commands, true);
    g_free(ports);
}

int libvirt_remote_ports_open(RemotePorts *ports, const Address *address, uint16_t port,
                              bool wants_greeting)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;

    char *id = g_strdup_printf("%u", ports->next_id++);
    g_hash_table_insert(ports->relays, id, g_memdup2(&(Relay){ .fd = ends[0] }, sizeof(Relay)));
    g_string_append_printf(ports->commands, "try_port %s %s %u %s &\n", id,
                           address_text(address).text, port, wants_greeting ? "yes" : "no");
    return ends[1];
}

char *libvirt_remote_ports_take_commands(RemotePorts *ports)
{
    char *commands = g_strdup(ports->commands->str);
    g_string_truncate(ports->commands, 0);
    return commands;
}

/* bash ends its error message with the C library's text for the errno, which is English there. */
static guint8 errno_of_outcome(const char *outcome)
{
    static const struct {
        const char *ending;
        guint8 value;
    } outcomes[] = {
        { "open", 0 },
        { "refused", ECONNREFUSED },
        { "timed out", ETIMEDOUT },
        { "unreachable", ENETUNREACH },
        { "No route to host", EHOSTUNREACH },
        { "Permission denied", EACCES },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++) {
        if (g_str_has_suffix(outcome, outcomes[i].ending))
            return outcomes[i].value;
    }
    return ECONNABORTED;
}

/* The results of send() are ignored. It fails only if the reader has closed its end, and try_port
 * then ends by itself. */
void libvirt_remote_ports_handle_line(RemotePorts *ports, const char *line)
{
    g_auto(GStrv) parts = g_strsplit(line, " ", 2);
    Relay *relay = parts[0] ? g_hash_table_lookup(ports->relays, parts[0]) : NULL;
    if (!relay)
        return;

    if (!parts[1]) {
        g_hash_table_remove(ports->relays, parts[0]);
    } else if (relay->has_outcome) {
        g_autofree char *text = g_strconcat(parts[1], *parts[1] ? "\n" : "", NULL);
        send(relay->fd, text, strlen(text), MSG_NOSIGNAL);
    } else {
        relay->has_outcome = true;
        send(relay->fd, &(guint8){ errno_of_outcome(parts[1]) }, 1, MSG_NOSIGNAL);
    }
}

void libvirt_remote_ports_clear(RemotePorts *ports)
{
    g_hash_table_remove_all(ports->relays);
    g_string_truncate(ports->commands, 0);
}
