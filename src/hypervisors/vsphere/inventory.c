/* The VMs that a session can see. */
#include "hypervisors/vsphere/inventory.h"

#include "util/pattern.h"

#include <string.h>

enum {
    MAX_VMS = 200000
};

Inventory *vsphere_inventory_new(void)
{
    Inventory *inventory = g_new0(Inventory, 1);
    inventory->machines = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, machine_free);
    inventory->touched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return inventory;
}

void vsphere_inventory_free(Inventory *inventory)
{
    g_hash_table_unref(inventory->machines);
    g_hash_table_unref(inventory->touched);
    g_free(inventory);
}

Machine *vsphere_inventory_get(const Inventory *inventory, const char *id)
{
    return g_hash_table_lookup(inventory->machines, id);
}

/* Updates */

static bool apply_update(Inventory *inventory, const xmlNode *update, bool has_details,
                         GError **error)
{
    const xmlNode *object = xml_child(update, "obj");
    if (!xml_attribute_is(object, "type", "VirtualMachine"))
        return true;

    const char *id = xml_text(object);
    const char *kind = soap_field(update, "kind");
    const bool enters = g_strcmp0(kind, "enter") == 0;
    Machine *machine = vsphere_inventory_get(inventory, id);

    if (!machine && !enters)
        return true;
    g_hash_table_add(inventory->touched, g_strdup(id));
    inventory->summaries_changed |= !has_details;

    if (g_strcmp0(kind, "leave") == 0)
        return g_hash_table_remove(inventory->machines, id);
    if (!machine) {
        machine = machine_new(id);
        g_hash_table_insert(inventory->machines, machine->id, machine);
    }
    if (!machine_apply(machine, update, error))
        return false;
    machine->detailed |= enters && has_details;
    return true;
}

bool vsphere_inventory_apply(Inventory *inventory, const xmlNode *updates,
                             const char *details_filter, GError **error)
{
    XML_FOR_EACH (filter, updates, "filterSet") {
        const bool has_details = g_strcmp0(soap_field(filter, "filter"), details_filter) == 0;

        XML_FOR_EACH (update, filter, "objectSet") {
            if (!apply_update(inventory, update, has_details, error))
                return false;
        }
    }

    if (MAX(g_hash_table_size(inventory->machines), g_hash_table_size(inventory->touched)) <=
        MAX_VMS)
        return true;
    g_set_error(error, REASON_ERROR, REASON_BAD_REPLY,
                "vSphere's inventory is over the limit of %d VMs.", MAX_VMS);
    return false;
}

void vsphere_inventory_forget_news(Inventory *inventory)
{
    g_hash_table_remove_all(inventory->touched);
    inventory->summaries_changed = false;
}

/* Searches */

typedef bool (*Test)(const Machine *machine, const char *text);

static bool has_uuid(const Machine *machine, const char *text)
{
    return (machine->bios_uuid && g_ascii_strcasecmp(machine->bios_uuid, text) == 0) ||
           (machine->instance_uuid && g_ascii_strcasecmp(machine->instance_uuid, text) == 0);
}

static bool has_name(const Machine *machine, const char *text)
{
    return g_strcmp0(machine->name, text) == 0;
}

static bool matches_pattern(const Machine *machine, const char *text)
{
    return machine->name && !machine_is_template(machine) && pattern_matches(text, machine->name);
}

static void add_found(FindResult *found, const Machine *machine)
{
    find_result_add_vm(found, machine->id, machine->name ? machine->name : machine->id,
                       machine_state(machine) == VM_STATE_OFF);
}

static void add_all_that_pass(FindResult *found, const Inventory *inventory, Test test,
                              const char *text)
{
    GHashTableIter iterator;
    void *machine = NULL;

    g_hash_table_iter_init(&iterator, inventory->machines);
    while (g_hash_table_iter_next(&iterator, NULL, &machine)) {
        if (test(machine, text))
            add_found(found, machine);
    }
}

static int compare_found(const void *first, const void *second)
{
    const FoundVm *a = *(FoundVm *const *)first;
    const FoundVm *b = *(FoundVm *const *)second;
    const int order = strcmp(a->name, b->name);

    return order != 0 ? order : strcmp(a->id, b->id);
}

FindResult *vsphere_inventory_search(const Inventory *inventory, const char *text)
{
    /* govc prints ids with their type in front. */
    static const char type[] = "VirtualMachine:";
    const char *id = g_str_has_prefix(text, type) ? text + strlen(type) : text;
    const Machine *machine = vsphere_inventory_get(inventory, id);
    FindResult *found = find_result_new();

    if (machine)
        add_found(found, machine);
    if (found->vms->len == 0 && g_uuid_string_is_valid(text))
        add_all_that_pass(found, inventory, has_uuid, text);
    if (found->vms->len == 0)
        add_all_that_pass(found, inventory, has_name, text);
    if (found->vms->len == 0 && text_is_pattern(text)) {
        found->by_pattern = true;
        add_all_that_pass(found, inventory, matches_pattern, text);
    }

    g_ptr_array_sort(found->vms, compare_found);
    return found;
}
