/* The vSphere back end. Finds and looks are answered from the feed's inventory, and wait while that
 * is not whole. */
#include "hypervisors/backend.h"

#include "hypervisors/vsphere/subscription.h"
#include "hypervisors/vsphere/staleness.h"
#include "hypervisors/vsphere/login.h"
#include "hypervisors/vsphere/observe.h"
#include "util/pattern.h"

#include <string.h>

enum {
    /* The engine repeats a search that is still open at least this often. */
    REPEATED_SEARCH_MS = 2500,
    /* Every change is announced, so looks on a timer have nothing to add. */
    LOOK_PAUSE_MS = 60000,
};

struct Connection {
    const Endpoint *endpoint;
    Session *session;
    Feed *feed;
    GHashTable *vms; /* of Vm, by id */
    GQueue finds;

    /* The texts of open searches, which are told of changes and so need not catch up again. */
    GHashTable *repeated;
    Timer forget_repeated;
};

struct Vm {
    Connection *connection;
    char *id;
    const VmListener *listener;
    GTask *looks[N_TOPICS]; /* that wait for the feed */
    bool is_stale;          /* it must be announced when the feed is next whole */
    char *boot_time;
    bool was_off;
    bool tools_ran; /* in the boot that was last seen */
    Timer doubt;
};

typedef struct {
    Connection *connection;
    GList link;
    char *text;
    GTask *task;
    bool is_asking; /* the server, for an inventory path */
} Find;

/* Finding */

static GTask *end_find(Find *find)
{
    GTask *task = find->task;

    g_queue_unlink(&find->connection->finds, &find->link);
    g_free(find->text);
    g_free(find);
    return task;
}

static void give_found(Find *find, FindResult *found)
{
    if (found->vms->len > 0 && !found->by_pattern)
        g_hash_table_remove(find->connection->repeated, find->text);
    if (found->vms->len == 0)
        found->note = g_strconcat(
            strchr(find->text, '/') ? "A path is like /DATACENTER/vm/FOLDER/NAME, and cannot be a "
                                      "pattern. "
                                    : "",
            "vSphere hides a VM from a user who has no role on it.", NULL);
    task_give_find_result(end_find(find), found);
}

static void on_path_found(const xmlNode *object, const GError *error, void *data)
{
    Find *find = data;
    Feed *feed = find->connection->feed;

    if (error) {
        feed_fail(feed, error);
        return;
    }

    FindResult *found = find_result_new();
    found->by_pattern = text_is_pattern(find->text);
    if (xml_attribute_is(object, "type", "VirtualMachine")) {
        const Inventory *inventory = feed_inventory(feed);
        const Machine *machine =
            inventory ? vsphere_inventory_get(inventory, xml_text(object)) : NULL;
        const char *name = machine && machine->name ? machine->name : strrchr(find->text, '/') + 1;

        found->by_pattern = false;
        find_result_add_vm(found, xml_text(object), name, false);
    }
    give_found(find, found);
}

static void ask_for_path(Find *find)
{
    Session *session = find->connection->session;
    g_autoptr(GString) arguments = g_string_new(NULL);
    soap_add_text(arguments, "inventoryPath", find->text);

    const Call call = { "FindByInventoryPath", "SearchIndex",
                        vsphere_session_services(session)->search_index,
                        .arguments = arguments->str };
    find->is_asking = true;
    vsphere_session_call(session, &call, on_path_found, find);
}

static void answer_find(Find *find, const Inventory *inventory)
{
    g_autoptr(FindResult) found = vsphere_inventory_search(inventory, find->text);

    if (found->vms->len == 0 && strchr(find->text, '/') && soap_can_carry(find->text))
        ask_for_path(find);
    else
        give_found(find, g_steal_pointer(&found));
}

static void forget_repeated(void *data)
{
    Connection *connection = data;
    g_hash_table_remove_all(connection->repeated);
}

/* A new search may come just after its VM was made or started, before the poll has told us. */
static void find(Connection *connection, const char *text, GTask *task)
{
    Feed *feed = connection->feed;

    if (feed_is_pausing(feed) && feed_error(feed)) {
        task_give_error(task, g_error_copy(feed_error(feed)));
        return;
    }

    Find *find = g_new0(Find, 1);
    find->connection = connection;
    find->link.data = find;
    find->text = g_strdup(text);
    find->task = task;
    g_queue_push_tail_link(&connection->finds, &find->link);

    timer_start(&connection->forget_repeated, MILLISECONDS(REPEATED_SEARCH_MS));
    if (g_hash_table_add(connection->repeated, g_strdup(text)))
        feed_catch_up(feed);
    else if (feed_inventory(feed))
        answer_find(find, feed_inventory(feed));
}

/* Looking */

static Machine *machine_of(const Vm *vm)
{
    const Inventory *inventory = feed_inventory(vm->connection->feed);
    return inventory ? vsphere_inventory_get(inventory, vm->id) : NULL;
}

static void answer_look_if_possible(Vm *vm, Topic topic)
{
    Feed *feed = vm->connection->feed;
    Machine *machine = machine_of(vm);
    Observation *seen = NULL;
    GError *error = NULL;

    if (feed_error(feed))
        error = g_error_copy(feed_error(feed));
    else if (machine && machine->detailed)
        seen = observe(machine, topic, &error);
    else if (machine)
        feed_follow(feed, machine);
    else if (feed_inventory(feed))
        error = g_error_new(REASON_ERROR, REASON_NO_SUCH_VM,
                            "The VM has been deleted, or this user may no longer see it.");

    if (seen)
        task_give_observation(g_steal_pointer(&vm->looks[topic]), seen);
    else if (error)
        task_give_error(g_steal_pointer(&vm->looks[topic]), error);
}

static void look(Vm *vm, Topic topic, GTask *task)
{
    vm->looks[topic] = task;
    answer_look_if_possible(vm, topic);
}

static void announce(const Vm *vm)
{
    vm->listener->changed(vm->listener->data, ALL_TOPICS);
}

static void track_doubt(Vm *vm, Machine *machine)
{
    const int64_t now = loop_now(vm->connection->endpoint->loop);

    freshness_age_doubt(machine, now);
    if (machine->doubt_ends)
        timer_start(&vm->doubt, machine->doubt_ends - now);
    else
        timer_stop(&vm->doubt);
}

/* By now Tools has looked again, and its silence confirms the addresses. */
static void end_doubt(void *data)
{
    Vm *vm = data;
    Machine *machine = machine_of(vm);

    vm->is_stale = !machine;
    if (machine) {
        track_doubt(vm, machine);
        announce(vm);
    }
}

/* A reboot from inside the guest keeps the boot time and the power state, and shows only as Tools
 * going away. A VM that is suspended, or whose host is out of touch, tells nothing. */
static void track_boot(Vm *vm, Machine *machine)
{
    track_doubt(vm, machine);
    if (!machine->detailed || !machine_is_connected(machine) || machine->over_limit)
        return;

    const VmState state = machine_state(machine);
    const bool has_new_boot_time =
        vm->boot_time && machine->boot_time && !g_str_equal(machine->boot_time, vm->boot_time);
    const bool was_powered_on = vm->was_off && state == VM_STATE_RUNNING;
    const bool has_lost_tools =
        vm->tools_ran && state == VM_STATE_RUNNING && !machine_is_reporting(machine);

    if (machine->boot_time) {
        g_free(vm->boot_time);
        vm->boot_time = g_strdup(machine->boot_time);
    }
    vm->was_off = state == VM_STATE_OFF;
    vm->tools_ran = machine_is_reporting(machine);
    if (has_new_boot_time || was_powered_on || has_lost_tools)
        vm->listener->rebooted(vm->listener->data);
}

static void update_vm(void *id, void *value, void *data)
{
    Vm *vm = value;
    const Inventory *inventory = data;
    Machine *machine = machine_of(vm);

    if (!inventory || vm->is_stale || g_hash_table_contains(inventory->touched, id)) {
        if (machine)
            track_boot(vm, machine);
        announce(vm);
    }
    vm->is_stale = !inventory;

    for (int topic = 0; topic < N_TOPICS; topic++) {
        if (vm->looks[topic])
            answer_look_if_possible(vm, topic);
    }
}

static Vm *attach(Connection *connection, const FoundVm *found, const VmListener *listener)
{
    Vm *vm = g_new0(Vm, 1);

    vm->connection = connection;
    vm->id = g_strdup(found->id);
    vm->listener = listener;
    timer_init(&vm->doubt, connection->endpoint->loop, end_doubt, vm);
    g_hash_table_insert(connection->vms, vm->id, vm);

    Machine *machine = machine_of(vm);
    vm->is_stale = !machine;
    if (machine)
        track_boot(vm, machine);
    return vm;
}

static void detach(Vm *vm)
{
    for (int topic = 0; topic < N_TOPICS; topic++) {
        if (vm->looks[topic])
            task_fail(vm->looks[topic], REASON_UNREACHABLE, "The client is closing.");
    }
    g_hash_table_remove(vm->connection->vms, vm->id);
    timer_stop(&vm->doubt);
    g_free(vm->boot_time);
    g_free(vm->id);
    g_free(vm);
}

/* News from the feed */

/* Also for a VM that nobody waits for now, so that the next wait does not start the count again. */
static void age_doubt(void *id, void *value, void *data)
{
    const Connection *connection = data;
    Machine *machine = vsphere_inventory_get(feed_inventory(connection->feed), id);

    if (machine)
        freshness_age_doubt(machine, loop_now(connection->endpoint->loop));
}

static void on_updated(void *data)
{
    Connection *connection = data;
    Inventory *inventory = feed_inventory(connection->feed);

    g_hash_table_foreach(inventory->touched, age_doubt, connection);
    g_hash_table_foreach(connection->vms, update_vm, inventory);
    if (inventory->summaries_changed)
        connection->endpoint->inventory_changed(connection->endpoint->data);

    for (GList *link = connection->finds.head, *next = NULL; link; link = next) {
        Find *find = link->data;
        next = link->next;
        if (!find->is_asking)
            answer_find(find, inventory);
    }
}

static void on_lost(void *data, const GError *error)
{
    Connection *connection = data;

    g_hash_table_foreach(connection->vms, update_vm, NULL);
    for (GList *link = connection->finds.head, *next = NULL; link; link = next) {
        Find *find = link->data;
        next = link->next;
        find->is_asking = false;
        if (error)
            task_give_error(end_find(find), g_error_copy(error));
    }
}

/* With no VM and no search, the next search starts the feed. */
static void on_rested(void *data)
{
    Connection *connection = data;

    forget_repeated(connection);
    if (g_hash_table_size(connection->vms) > 0 || connection->finds.length > 0)
        feed_catch_up(connection->feed);
}

/* The connection */

static char *locate(const char *uri, const Settings *settings)
{
    return vsphere_url(uri, settings, NULL);
}

static Connection *open_connection(const Endpoint *endpoint, GError **error)
{
    Session *session = vsphere_session_new(endpoint, error);
    if (!session)
        return NULL;

    Connection *connection = g_new0(Connection, 1);
    const FeedListener listener = { on_updated, on_lost, on_rested, connection };

    connection->endpoint = endpoint;
    connection->session = session;
    connection->feed = feed_new(session, endpoint->loop, &listener);
    connection->vms = g_hash_table_new(g_str_hash, g_str_equal);
    connection->repeated = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    timer_init(&connection->forget_repeated, endpoint->loop, forget_repeated, connection);
    return connection;
}

static void close_connection(Connection *connection, GTask *task)
{
    while (connection->finds.head)
        task_fail(end_find(connection->finds.head->data), REASON_UNREACHABLE,
                  "The client is closing.");

    feed_free(connection->feed);
    vsphere_session_close(connection->session, task);
    timer_stop(&connection->forget_repeated);
    g_hash_table_unref(connection->repeated);
    g_hash_table_unref(connection->vms);
    g_free(connection);
}

const Backend vsphere_backend = {
    .poll_interval = {
        [TOPIC_MACHINE] = { LOOK_PAUSE_MS, LOOK_PAUSE_MS },
        [TOPIC_AGENT] = { LOOK_PAUSE_MS, LOOK_PAUSE_MS },
        [TOPIC_ROUTES] = { LOOK_PAUSE_MS, LOOK_PAUSE_MS },
    },
    .unnamed_interfaces = true,
    .marks_tentative = true,
    .normalize_uri = locate,
    .open = open_connection,
    .find = find,
    .attach = attach,
    .look = look,
    .detach = detach,
    .close = close_connection,
};
