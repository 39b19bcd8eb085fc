/* Answers finds from the inventory, and asks the server only about inventory paths. */
#include "hypervisors/vsphere/find.h"

#include "util/pattern.h"

#include <string.h>

enum {
    /* The engine repeats a search that is still open at least this often. */
    REPEATED_SEARCH_MS = 2500
};

typedef struct {
    Connection *connection;
    GList link;
    char *text;
    GTask *task;
    bool is_asking; /* the server is being asked for an inventory path */
} Find;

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
    VsphereSubscription *subscription = find->connection->subscription;

    if (error) {
        vsphere_subscription_fail(subscription, error);
        return;
    }

    FindResult *found = find_result_new();
    found->by_pattern = text_is_pattern(find->text);
    if (xml_attribute_is(object, "type", "VirtualMachine")) {
        const VsphereInventory *inventory = vsphere_subscription_inventory(subscription);
        const VsphereVmRecord *record =
            inventory ? vsphere_inventory_get(inventory, xml_text(object)) : NULL;
        const char *name = record && record->name ? record->name : strrchr(find->text, '/') + 1;

        found->by_pattern = false;
        find_result_add_vm(found, xml_text(object), name, false);
    }
    give_found(find, found);
}

static void ask_for_path(Find *find)
{
    VsphereSession *session = find->connection->session;
    g_autoptr(GString) arguments = g_string_new(NULL);
    vsphere_soap_add_text(arguments, "inventoryPath", find->text);

    const VsphereCall call = { "FindByInventoryPath", "SearchIndex",
                               vsphere_session_services(session)->search_index,
                               .arguments = arguments->str };
    find->is_asking = true;
    vsphere_session_call(session, &call, on_path_found, find);
}

static void answer_find(Find *find, const VsphereInventory *inventory)
{
    g_autoptr(FindResult) found = vsphere_inventory_search(inventory, find->text);

    if (found->vms->len == 0 && strchr(find->text, '/') && vsphere_soap_can_carry(find->text))
        ask_for_path(find);
    else
        give_found(find, g_steal_pointer(&found));
}

void vsphere_finds_forget_repeated(void *data)
{
    Connection *connection = data;
    g_hash_table_remove_all(connection->repeated);
}

/* A new search may come just after its VM was made or started, before the poll has told of that. So
 * it fetches the latest changes first. */
void vsphere_find(Connection *connection, const char *text, GTask *task)
{
    VsphereSubscription *subscription = connection->subscription;

    if (vsphere_subscription_is_pausing(subscription) && vsphere_subscription_error(subscription)) {
        task_give_error(task, g_error_copy(vsphere_subscription_error(subscription)));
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
        vsphere_subscription_catch_up(subscription);
    else if (vsphere_subscription_inventory(subscription))
        answer_find(find, vsphere_subscription_inventory(subscription));
}

void vsphere_finds_answer(Connection *connection, const VsphereInventory *inventory)
{
    for (GList *link = connection->finds.head, *next = NULL; link; link = next) {
        Find *find = link->data;
        next = link->next;
        if (!find->is_asking)
            answer_find(find, inventory);
    }
}

void vsphere_finds_note_lost_session(Connection *connection, const GError *error)
{
    for (GList *link = connection->finds.head, *next = NULL; link; link = next) {
        Find *find = link->data;
        next = link->next;
        find->is_asking = false;
        if (error)
            task_give_error(end_find(find), g_error_copy(error));
    }
}

void vsphere_finds_fail_for_closing(Connection *connection)
{
    while (connection->finds.head)
        task_fail(end_find(connection->finds.head->data), REASON_UNREACHABLE,
                  "The client is closing.");
}
