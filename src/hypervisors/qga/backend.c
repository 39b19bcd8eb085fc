/* The back end for qga:///PATH, which is the socket of one guest agent, with no hypervisor to ask.
 * The VM counts as running for as long as something listens on that socket. */
#include "hypervisors/qga/channel.h"

#include <string.h>
#include <sys/un.h>

struct Vm {
    Connection *connection;
    const VmListener *listener;
    Agent *agent;
};

struct Connection {
    const Endpoint *endpoint;
    char *path;
    QgaChannel *channel;
    Vm *vm; /* NULL unless attached */

    /* The socket serves one client at a time. This timer disconnects after a find() that no
     * attach() has followed. */
    Timer release;
};

static void on_agent_returned(void *data)
{
    const Vm *vm = ((Connection *)data)->vm;
    if (vm)
        vm->listener->changed(vm->listener->data, AGENT_TOPICS);
}

static void release_socket(void *data)
{
    qga_channel_disconnect(((Connection *)data)->channel);
}

static char *socket_path(const char *uri, GError **error)
{
    const size_t longest = sizeof((struct sockaddr_un *)NULL)->sun_path - 1;
    const char *rest = strchr(uri, ':') + 1;

    if (!g_str_has_prefix(rest, "///")) {
        g_set_error(error, REASON_ERROR, REASON_UNREACHABLE,
                    "The URI must be qga:// and then an absolute path, as in "
                    "qga:///run/vm/agent.sock.");
        return NULL;
    }

    /* A '%' that starts no escape stands for itself. */
    g_autofree char *decoded = g_uri_unescape_string(rest + strlen("//"), NULL);
    const char *path = decoded ? decoded : rest + strlen("//");
    if (strlen(path) > longest) {
        g_set_error(error, REASON_ERROR, REASON_UNREACHABLE,
                    "The socket's path is longer than the limit of %zu bytes. Make a shorter "
                    "symbolic link to it.",
                    longest);
        return NULL;
    }
    return g_strdup(path);
}

/* Removes doubled slashes and the like. Symbolic links are not followed, since a link may be
 * changed to lead elsewhere. For that reason a path with ".." is left as it is. */
static char *normalize_uri(const char *uri, const Settings *settings)
{
    g_autofree char *path = socket_path(uri, NULL);

    if (!path || strstr(path, "/.."))
        return g_steal_pointer(&path);
    return g_canonicalize_filename(path + strspn(path, "/"), "/");
}

static Connection *open_connection(const Endpoint *endpoint, GError **error)
{
    char *path = socket_path(endpoint->uri, error);
    if (!path)
        return NULL;

    Connection *connection = g_new0(Connection, 1);
    connection->endpoint = endpoint;
    connection->path = path;
    connection->channel = qga_channel_new(endpoint->loop, path, on_agent_returned, connection);
    timer_init(&connection->release, endpoint->loop, release_socket, connection);
    return connection;
}

/* There is nothing to search: the one VM takes whatever name it is given. */
static void find(Connection *connection, const char *text, GTask *task)
{
    GError *error = NULL;
    if (!qga_channel_connect(connection->channel, &error)) {
        task_give_error(task, error);
        return;
    }
    if (!connection->vm)
        timer_start(&connection->release, SECONDS(1));

    FindResult *found = find_result_new();
    found->by_pattern = strcmp(text, "*") == 0;
    find_result_add_vm(found, connection->path,
                       found->by_pattern ? connection->endpoint->uri : text, false);
    task_give_find_result(task, found);
}

static void execute(Vm *vm, const char *command, json_object *arguments, GTask *task)
{
    qga_channel_execute(vm->connection->channel, command, arguments, task);
}

static Vm *attach(Connection *connection, const FoundVm *found, const VmListener *listener)
{
    static const AgentTransport transport = { .execute = execute };
    Vm *vm = g_new0(Vm, 1);

    vm->connection = connection;
    vm->listener = listener;
    vm->agent = agent_new(&transport, vm);
    connection->vm = vm;
    timer_stop(&connection->release);
    return vm;
}

static void look_at_machine(const Vm *vm, GTask *task)
{
    g_autoptr(GError) error = NULL;
    const bool listens = qga_channel_connect(vm->connection->channel, &error);

    if (error && !error_is(error, REASON_NOT_RUNNING)) {
        task_give_error(task, g_steal_pointer(&error));
        return;
    }

    Observation *machine = observation_new();
    machine->state = listens ? VM_STATE_RUNNING : VM_STATE_OFF;
    if (!listens)
        observation_add_note(machine, "Nothing listens on its socket any more.");
    task_give_observation(task, machine);
}

static void look(Vm *vm, Topic topic, GTask *task)
{
    if (topic == TOPIC_MACHINE)
        look_at_machine(vm, task);
    else
        agent_look(vm->agent, topic, task);
}

static void detach(Vm *vm)
{
    vm->connection->vm = NULL;
    agent_close(vm->agent);
    qga_channel_disconnect(vm->connection->channel);
    g_free(vm);
}

static void close_connection(Connection *connection, GTask *task)
{
    timer_stop(&connection->release);
    qga_channel_free(connection->channel);
    g_free(connection->path);
    g_free(connection);
    task_give_true(task);
}

const Backend qga_backend = {
    .poll_interval = {
        [TOPIC_MACHINE] = { 250, 1000 },
        [TOPIC_AGENT] = { 15, 500 },
        [TOPIC_ROUTES] = { 50, 1000 },
        [TOPIC_BOOT_ID] = { 3000, 10000 },
        [TOPIC_CLOUD_INIT] = { 200, 1000 },
        [TOPIC_KEY_RENEWAL] = { 200, 1000 },
        [TOPIC_HOST_KEYS] = { 200, 1000 },
    },
    .agent_looks_are_cheap = true,
    .normalize_uri = normalize_uri,
    .open = open_connection,
    .find = find,
    .attach = attach,
    .look = look,
    .detach = detach,
    .close = close_connection,
};
