/* Asks guests whether they hold an address, from the remote host that they run on. This file sends
 * commands to remote-asker.sh there, and parses what that prints. */
#include "hypervisors/libvirt/remote-asker.h"

#include "hypervisors/libvirt/remote-ports.h"
#include "hypervisors/libvirt/remote-shell.h"
#include "remote-asker-text.h"

#include <string.h>

enum {
    /* Each question runs a few programs on the host. */
    MAX_OPEN_QUESTIONS = 32,
    MAX_ENTRIES = 65536,

    /* Logins are spaced out, since firewalls limit them and servers ban clients that often fail. */
    PAUSE_AFTER_CUT_S = 2,
    PAUSE_AFTER_REFUSAL_S = 300,
    MAX_DROPPED_LOGINS = 3,
};

struct RemoteAsker {
    Loop *loop;
    char **ssh;
    RemoteListener listener;

    RemoteShell *shell;
    bool is_ready;
    bool has_worked;
    unsigned n_dropped_logins;
    int64_t next_login;
    char *failure;

    GHashTable *open_questions; /* a set of "MAC ADDRESS" */
    GArray *table;              /* of Neighbour, while one is being read */
    RemotePorts *ports;
};

static bool parse_seconds(const char *text, int64_t *seconds)
{
    return g_ascii_string_to_signed(text, 10, 0, UINT32_MAX, seconds, NULL);
}

static const char *word_after(char **words, const char *key)
{
    for (; words[0] && words[1]; words++) {
        if (g_str_equal(words[0], key))
            return words[1];
    }
    return "";
}

/* Parses a line of `ip -s neighbour`, which the host printed at printed_at seconds since the epoch.
 * A line looks like "192.0.2.7 lladdr 52:54:00:2e:06:6f ref 1 used 3/3/1 probes 4 REACHABLE". The
 * second of the three ages tells when the guest last answered. It is rounded down, so a second is
 * added. */
static bool parse_neighbour(const char *line, int64_t printed_at, Neighbour *entry)
{
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    g_auto(GStrv) ages = g_strsplit(word_after(words, "used"), "/", 3);
    const char *const *all = (const char *const *)words;
    int64_t age = 0;

    if (g_strv_length(ages) != 3 || !parse_seconds(ages[1], &age) ||
        !address_parse(words[0], &entry->address) ||
        !mac_parse(word_after(words, "lladdr"), &entry->mac))
        return false;

    entry->age = SECONDS(age + 1);
    entry->confirmed = SECONDS(printed_at) - entry->age;
    if (g_strv_contains(all, "REACHABLE"))
        entry->state = NEIGHBOUR_REACHABLE;
    else if (g_strv_contains(all, "STALE") || g_strv_contains(all, "DELAY"))
        entry->state = NEIGHBOUR_STALE;
    else
        entry->state = NEIGHBOUR_PROBED;
    return !g_strv_contains(all, "FAILED");
}

/* Handles a line that `ask` in remote-asker.sh has printed. text is "MAC ADDRESS", and then the
 * neighbour entry if there is one. */
static void read_outcome(RemoteAsker *asker, const char *outcome, int64_t printed_at,
                         const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", 3);
    ReceivedAnswer received = { .answer.kind = ANSWER_NO_WAY };
    Neighbour entry;

    if (g_strv_length(words) < 2 || !mac_parse(words[0], &received.answer.mac) ||
        !address_parse(words[1], &received.answer.address))
        return;

    /* "no-entry" does not end the question: its outcome follows. Two seconds are allowed, because
     * the host's ages are whole seconds and take a while to arrive. */
    if (g_str_equal(outcome, "no-entry")) {
        received = received_answer_no_neighbour(&received.answer.mac, &received.answer.address,
                                                loop_now(asker->loop), SECONDS(2));
        asker->listener.on_answer(&received, asker->listener.data);
        return;
    }

    g_autofree char *key = g_strconcat(words[0], " ", words[1], NULL);
    g_hash_table_remove(asker->open_questions, key);

    if (!g_str_equal(outcome, "no-way")) {
        if (!words[2] || !parse_neighbour(words[2], printed_at, &entry))
            return;

        const bool entry_tells =
            received_answer_from_neighbour(&entry, loop_now(asker->loop), &received);
        if (g_str_equal(outcome, "replied"))
            received.answer.kind = ANSWER_REPLY;
        else if (g_str_equal(outcome, "forwarded"))
            received.answer.kind = ANSWER_FORWARDED;
        else if (!entry_tells)
            return;
    }
    asker->listener.on_answer(&received, asker->listener.data);
}

static void end_table(RemoteAsker *asker, bool is_whole)
{
    g_autoptr(GArray) table = g_steal_pointer(&asker->table);

    if (table)
        asker->listener.on_table(is_whole ? table : NULL, asker->listener.data);
}

/* Each line from the script is "WORD TIME TEXT", where TIME is by the host's clock. */
static void on_line(const char *line, void *data)
{
    RemoteAsker *asker = data;
    g_auto(GStrv) parts = g_strsplit(line, " ", 3);
    int64_t printed_at = 0;
    Neighbour entry;

    if (g_strv_length(parts) != 3 || !parse_seconds(parts[1], &printed_at))
        return;

    if (g_str_equal(parts[0], "end"))
        end_table(asker, true);
    else if (g_str_equal(parts[0], "port"))
        libvirt_remote_ports_handle_line(asker->ports, parts[2]);
    else if (!g_str_equal(parts[0], "entry"))
        read_outcome(asker, parts[0], printed_at, parts[2]);
    else if (asker->table && asker->table->len < MAX_ENTRIES &&
             parse_neighbour(parts[2], printed_at, &entry))
        g_array_append_val(asker->table, entry);
}

static void send_port_commands(const RemoteAsker *asker)
{
    g_autofree char *commands = libvirt_remote_ports_take_commands(asker->ports);
    libvirt_remote_shell_send(asker->shell, commands);
}

static void on_started(void *data)
{
    RemoteAsker *asker = data;

    asker->is_ready = true;
    asker->has_worked = true;
    g_clear_pointer(&asker->failure, g_free);
    libvirt_remote_shell_send(asker->shell, REMOTE_ASKER_TEXT);
    send_port_commands(asker);
    if (asker->table)
        libvirt_remote_shell_send(asker->shell, "table &\n");
}

/* A login that has worked once will work again, and sshd drops logins at random while it has many
 * under way. In both cases it is better to retry than to fall back on guessing from a lease's
 * age. */
static bool login_may_yet_work(RemoteAsker *asker, const char *cause)
{
    const bool was_dropped =
        strstr(cause, "Connection reset") || strstr(cause, "Connection closed");
    return asker->has_worked || (was_dropped && ++asker->n_dropped_logins <= MAX_DROPPED_LOGINS);
}

static void on_ended(const char *cause, void *data)
{
    RemoteAsker *asker = data;
    const bool may_work = login_may_yet_work(asker, cause);
    const int pause = may_work ? PAUSE_AFTER_CUT_S : PAUSE_AFTER_REFUSAL_S;

    if (!may_work) {
        g_free(asker->failure);
        asker->failure = g_strdup_printf(
            "ssh gave no shell on the hypervisor's host, from which to ask the guest for its "
            "addresses: %s",
            *cause ? cause : "bash did not start.");
    }
    g_clear_pointer(&asker->shell, libvirt_remote_shell_free);
    g_hash_table_remove_all(asker->open_questions);
    libvirt_remote_ports_clear(asker->ports);
    asker->is_ready = false;
    asker->next_login = loop_now(asker->loop) + SECONDS(pause);
    end_table(asker, false);
}

static void log_in(RemoteAsker *asker)
{
    const ShellListener listener = { on_started, on_line, on_ended, asker };

    if (!asker->shell && loop_now(asker->loop) >= asker->next_login)
        asker->shell =
            libvirt_remote_shell_new(asker->loop, (const char *const *)asker->ssh, &listener);
}

AskedBy libvirt_remote_asker_ask(RemoteAsker *asker, const Question *question, const DomainNic *nic)
{
    g_autofree char *key = g_strconcat(mac_text(&question->mac).text, " ",
                                       address_text(&question->address).text, NULL);

    log_in(asker);
    if (asker->failure)
        return ASKED_NOT_AT_ALL;
    if (!asker->is_ready || g_hash_table_size(asker->open_questions) >= MAX_OPEN_QUESTIONS ||
        g_hash_table_contains(asker->open_questions, key))
        return ASKED_NOT_YET;

    g_autofree char *device = g_shell_quote(nic->device ? nic->device : "");
    g_autofree char *bridge = nic->bridge ? g_shell_quote(nic->bridge) : g_strdup(device);
    g_autofree char *command = g_strdup_printf(
        "ask %s %s %s %s &\n", key, question->is_expected ? "yes" : "no", bridge, device);

    libvirt_remote_shell_send(asker->shell, command);
    g_hash_table_add(asker->open_questions, g_steal_pointer(&key));
    return ASKED_REMOTELY;
}

bool libvirt_remote_asker_read_table(RemoteAsker *asker)
{
    log_in(asker);
    if (!asker->shell)
        return false;
    if (asker->table)
        return true;

    asker->table = g_array_new(false, false, sizeof(Neighbour));
    if (asker->is_ready)
        libvirt_remote_shell_send(asker->shell, "table &\n");
    return true;
}

int libvirt_remote_asker_relay(RemoteAsker *asker, const Address *address, uint16_t port,
                               bool wants_greeting)
{
    log_in(asker);
    if (!asker->shell && !asker->has_worked)
        return -1;

    const int fd = libvirt_remote_ports_open(asker->ports, address, port, wants_greeting);
    if (!asker->shell)
        libvirt_remote_ports_clear(asker->ports); /* The shell was cut off a moment ago. */
    else if (asker->is_ready)
        send_port_commands(asker);
    return fd;
}

/* ssh uses the first value that it is given for an option. The longer ServerAliveInterval therefore
 * wins, and lets the user's session survive a longer outage than our own login does. */
char **libvirt_remote_asker_tunnel_command(const RemoteAsker *asker, const Address *address,
                                           uint16_t port)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autofree char *far_end = g_strdup_printf("[%s]:%u", address_text(address).text, port);

    g_strv_builder_add_many(command, asker->ssh[0], "-W", far_end, "-oServerAliveInterval=60",
                            NULL);
    g_strv_builder_addv(command, (const char **)asker->ssh + 1);
    return g_strv_builder_end(command);
}

const char *libvirt_remote_asker_failure(const RemoteAsker *asker)
{
    return asker->failure;
}

RemoteAsker *libvirt_remote_asker_new(Loop *loop, char **ssh, const RemoteListener *listener)
{
    RemoteAsker *asker = g_new(RemoteAsker, 1);

    *asker = (RemoteAsker){
        .loop = loop,
        .ssh = ssh,
        .listener = *listener,
        .open_questions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .ports = libvirt_remote_ports_new(),
    };
    return asker;
}

void libvirt_remote_asker_free(RemoteAsker *asker)
{
    g_clear_pointer(&asker->shell, libvirt_remote_shell_free);
    g_clear_pointer(&asker->table, g_array_unref);
    g_hash_table_unref(asker->open_questions);
    libvirt_remote_ports_free(asker->ports);
    g_strfreev(asker->ssh);
    g_free(asker->failure);
    g_free(asker);
}
