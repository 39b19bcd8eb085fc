/* Applies the server's updates to the records of its VMs, and searches them. */
#include "hypervisors/vsphere/inventory.h"

#include "hypervisors/vsphere/staleness.h"
#include "util/pattern.h"

#include <string.h>

enum {
    MAX_VMS = 200000
};

VsphereInventory *vsphere_inventory_new(void)
{
    VsphereInventory *inventory = g_new0(VsphereInventory, 1);
    inventory->machines = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, vsphere_record_free);
    inventory->changed_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return inventory;
}

void vsphere_inventory_free(VsphereInventory *inventory)
{
    g_hash_table_unref(inventory->machines);
    g_hash_table_unref(inventory->changed_ids);
    g_free(inventory);
}

VsphereVmRecord *vsphere_inventory_get(const VsphereInventory *inventory, const char *id)
{
    return g_hash_table_lookup(inventory->machines, id);
}

/* Updates */

static bool apply_update(VsphereInventory *inventory, const xmlNode *update, bool has_details,
                         GError **error)
{
    const xmlNode *object = xml_child(update, "obj");
    if (!xml_attribute_is(object, "type", "VirtualMachine"))
        return true;

    const char *id = xml_text(object);
    const char *kind = vsphere_soap_field(update, "kind");
    const bool enters = g_strcmp0(kind, "enter") == 0;
    VsphereVmRecord *record = vsphere_inventory_get(inventory, id);

    if (!record && !enters)
        return true;
    g_hash_table_add(inventory->changed_ids, g_strdup(id));
    inventory->summaries_changed |= !has_details;

    if (g_strcmp0(kind, "leave") == 0)
        return g_hash_table_remove(inventory->machines, id);
    if (!record) {
        record = vsphere_record_new(id);
        g_hash_table_insert(inventory->machines, record->id, record);
    }
    vsphere_staleness_apply_changes(record, update);
    if (!vsphere_record_apply_missing(record, update, error))
        return false;
    record->detailed |= enters && has_details;
    return true;
}

bool vsphere_inventory_apply(VsphereInventory *inventory, const xmlNode *updates,
                             const char *details_filter, GError **error)
{
    XML_FOR_EACH (filter, updates, "filterSet") {
        const bool has_details =
            g_strcmp0(vsphere_soap_field(filter, "filter"), details_filter) == 0;

        XML_FOR_EACH (update, filter, "objectSet") {
            if (!apply_update(inventory, update, has_details, error))
                return false;
        }
    }

    if (MAX(g_hash_table_size(inventory->machines), g_hash_table_size(inventory->changed_ids)) <=
        MAX_VMS)
        return true;
    g_set_error(error, REASON_ERROR, REASON_BAD_REPLY,
                "vSphere's inventory is over the limit of %d VMs.", MAX_VMS);
    return false;
}

void vsphere_inventory_clear_changes(VsphereInventory *inventory)
{
    g_hash_table_remove_all(inventory->changed_ids);
    inventory->summaries_changed = false;
}

/* Searches */

typedef bool (*Test)(const VsphereVmRecord *record, const char *text);

static bool has_uuid(const VsphereVmRecord *record, const char *text)
{
    return (record->bios_uuid && g_ascii_strcasecmp(record->bios_uuid, text) == 0) ||
           (record->instance_uuid && g_ascii_strcasecmp(record->instance_uuid, text) == 0);
}

static bool has_name(const VsphereVmRecord *record, const char *text)
{
    return g_strcmp0(record->name, text) == 0;
}

static bool matches_pattern(const VsphereVmRecord *record, const char *text)
{
    return record->name && !vsphere_record_is_template(record) &&
           pattern_matches(text, record->name);
}

static void add_found(FindResult *found, const VsphereVmRecord *record)
{
    find_result_add_vm(found, record->id, record->name ? record->name : record->id,
                       vsphere_record_state(record) == VM_STATE_OFF);
}

static void add_all_that_pass(FindResult *found, const VsphereInventory *inventory, Test test,
                              const char *text)
{
    GHashTableIter iterator;
    void *record = NULL;

    g_hash_table_iter_init(&iterator, inventory->machines);
    while (g_hash_table_iter_next(&iterator, NULL, &record)) {
        if (test(record, text))
            add_found(found, record);
    }
}

static int compare_found(const void *first, const void *second)
{
    const FoundVm *a = *(FoundVm *const *)first;
    const FoundVm *b = *(FoundVm *const *)second;
    const int order = strcmp(a->name, b->name);

    return order != 0 ? order : strcmp(a->id, b->id);
}

FindResult *vsphere_inventory_search(const VsphereInventory *inventory, const char *text)
{
    /* govc prints ids with their type in front. */
    static const char type[] = "VirtualMachine:";
    const char *id = g_str_has_prefix(text, type) ? text + strlen(type) : text;
    const VsphereVmRecord *record = vsphere_inventory_get(inventory, id);
    FindResult *found = find_result_new();

    if (record)
        add_found(found, record);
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
