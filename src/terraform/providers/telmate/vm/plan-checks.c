/* Checks a plan before the VM is touched, above all for what would become of its disks. */
#include "terraform/providers/telmate/vm/plan-checks.h"

#include "terraform/providers/telmate/vm/clone-source.h"
#include "terraform/providers/telmate/vm/drives.h"
#include "terraform/providers/telmate/vm/vm-attributes.h"

/* Plans the prior value for an attribute that the configuration leaves empty. */
static void keep_when_empty(TfCall *call, const char *path)
{
    if (tf_is_known(call->state, path) && tf_is_empty(call->state, path) &&
        !tf_is_empty(call->prior, path))
        tf_set(call->state, path, tf_value_copy(tf_get(call->prior, path)));
}

static bool holds_data(const PatchOption *drive)
{
    const char *kind = patch_text(drive, DRIVE_KIND) ?: KIND_DISK;

    return drive && option_is_drive(drive->name) &&
           (g_str_equal(kind, KIND_DISK) || g_str_equal(kind, KIND_IGNORED));
}

static void add_name(GString *list, const char *name)
{
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", name);
}

static void warn_of_detaching(TfCall *call, const GString *disks, const char *whose)
{
    if (disks->len == 0)
        return;
    tf_warning(call, NULL, "This plan detaches a disk",
               "Detached from %s: %s. Proxmox keeps such a disk as an unused one, and destroys it "
               "with the VM. To keep it attached, declare it in the configuration.",
               whose, disks->str);
}

static bool is_detached_by(const PatchOption *old, const PatchOption *change)
{
    const char *kind = patch_text(change, DRIVE_KIND);

    if (kind)
        return !g_str_equal(kind, KIND_IGNORED) && !g_str_equal(kind, KIND_DISK);
    /* A disk on a storage replaces a disk that was passed through from the node. */
    if (patch_text(old, DRIVE_VOLUME) && patch_text(change, DRIVE_STORAGE))
        return true;
    return change->removed || patch_value(change, DRIVE_VOLUME);
}

/* Tells whether the plan knows which drives there are. Unknown blocks would look like removed
 * ones. */
static bool drives_are_known(const TfValue *config)
{
    static const char *const names[] = { "disk", "disks", "efidisk", "tpm_state" };

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (tf_is_unknown(config, names[i]))
            return false;
    }
    for (size_t i = 0; i < tf_count(config, "disk"); i++) {
        const TfValue *disk = tf_item(config, "disk", i);

        if (tf_is_unknown(disk, "slot"))
            return false;
    }
    return true;
}

/* Checks changes against the drives that the server has, for drives that no state describes. It
 * adds the names of those that would be detached to detached. */
static void check_against(TfCall *call, const ConfigPatch *changes, const StringMap *options,
                          GString *detached)
{
    FOR_EACH_NODE(node, changes->options)
    {
        const PatchOption *change = g_tree_node_value(node);

        if (drive_is(options, change->name, KIND_DISK) &&
            (change->removed || drive_must_be_detached(change, options)))
            add_name(detached, change->name);
    }
    drives_check(call, changes, options);
}

static ConfigPatch *drives_in_new_slots(const ConfigPatch *before, const ConfigPatch *wanted)
{
    ConfigPatch *added = patch_diff(NULL, wanted);

    FOR_EACH_NODE(node, wanted->options)
    {
        const char *name = g_tree_node_key(node);
        const PatchOption *old = patch_option(before, name);
        const bool was_ignored = g_strcmp0(patch_text(old, DRIVE_KIND), KIND_IGNORED) == 0;
        const bool is_disk =
            g_strcmp0(patch_text(g_tree_node_value(node), DRIVE_KIND), KIND_DISK) == 0;

        if (!option_is_drive(name) || (old && !(was_ignored && is_disk)))
            g_tree_remove(added->options, name);
    }
    return added;
}

/* A slot that gets its first block can hold a disk already: one that was cloned or ignored. */
static void check_new_slots(TfCall *call, const ConfigPatch *before, const ConfigPatch *wanted,
                            GString *detached)
{
    g_autoptr(ConfigPatch) declared = drives_in_new_slots(before, wanted);
    ApiContext context = api_context_for_call(call);
    g_autoptr(ServerVm) vm = server_vm_new(&context, vm_state_get_id(call->prior), NULL);

    if (patch_is_empty(declared))
        return;
    if (!server_vm_find(vm, NULL) || !server_vm_read_config(vm, NULL))
        return;
    check_against(call, declared, vm->options, detached);
}

static bool plan_update(TfCall *call, const ConfigPatch *before, const ConfigPatch *wanted)
{
    g_autoptr(ConfigPatch) changes = patch_diff(before, wanted);
    g_autoptr(GString) detached = g_string_new(NULL);
    g_autofree char *whose = g_strdup_printf("VM %" G_GINT64_FORMAT, vm_state_get_id(call->prior));

    FOR_EACH_NODE(node, changes->options)
    {
        const PatchOption *change = g_tree_node_value(node);
        const PatchOption *old = patch_option(before, change->name);

        if (!holds_data(old))
            continue;
        if (is_detached_by(old, change))
            add_name(detached, change->name);
        else
            drive_refuse_shrinking(call, change, size_parse(patch_text(old, DRIVE_SIZE), 1));
    }
    check_new_slots(call, before, wanted, detached);
    warn_of_detaching(call, detached, whose);
    return !tf_failed(call);
}

static void plan_replacement(TfCall *call, const ConfigPatch *before)
{
    const CloneSource source = vm_policy_read(call->prior, NULL).source;
    g_autoptr(GString) disks = g_string_new(NULL);

    FOR_EACH_NODE(node, before->options)
    {
        if (holds_data(g_tree_node_value(node)))
            add_name(disks, g_tree_node_key(node));
    }
    if (disks->len == 0 && !source.id && !source.name)
        return;
    tf_warning(call, NULL, "This plan destroys disks",
               "VM %" G_GINT64_FORMAT " is replaced, which destroys every disk that it owns: %s.",
               vm_state_get_id(call->prior), disks->len ? disks->str : "those that were cloned");
}

/* Checks a new resource that starts with the drives of origin, which it clones or takes over. */
static bool plan_from(TfCall *call, const ServerVm *origin, const char *whose)
{
    g_autoptr(ConfigPatch) wanted = vm_attributes_to_patch(call, call->state);
    g_autoptr(ConfigPatch) changes = patch_diff(NULL, wanted);
    g_autoptr(GString) detached = g_string_new(NULL);

    patch_add_removals(changes, wanted, origin->options);
    check_against(call, changes, origin->options, detached);
    warn_of_detaching(call, detached, whose);
    return !tf_failed(call);
}

/* Failures to read the server are ignored here, since the source may not exist yet, or the provider
 * may not be configured. The apply checks again. */
static bool plan_creation(TfCall *call)
{
    const VmPolicy policy = vm_policy_read(call->state, NULL);
    ApiContext context = api_context_for_call(call);
    g_autoptr(ServerVm) holder = server_vm_new(&context, policy.id, NULL);

    if (policy.takes_over && policy.id && server_vm_find(holder, NULL) &&
        server_vm_read_config(holder, NULL)) {
        g_autofree char *whose = g_strdup_printf("VM %" G_GINT64_FORMAT, policy.id);

        tf_warning(call, "vmid", "This plan takes over a VM",
                   "%s exists. It will be stopped and changed, and destroyed with this resource.",
                   whose);
        return plan_from(call, holder, whose);
    }
    if (!policy.source.id && !policy.source.name)
        return true;

    g_autoptr(ServerVm) source = clone_source_find(&context, &policy, NULL);

    return !source || plan_from(call, source, "the new clone");
}

static void keep_empty_attributes(TfCall *call)
{
    for (const TfAttribute *row = call->resource->attributes; row->name; row++) {
        const OptionMapping *mapping = row->data;

        if (mapping && (mapping->flags & MAPPING_KEEP_IF_EMPTY))
            keep_when_empty(call, row->name);
    }
}

bool vm_check_plan(TfCall *call)
{
    keep_empty_attributes(call);

    g_autoptr(ConfigPatch) wanted = vm_attributes_to_patch(call, call->state);
    const bool drives_known = drives_are_known(call->config);

    if (tf_failed(call))
        return false;
    if (!call->prior)
        return !drives_known || plan_creation(call);

    g_autoptr(ConfigPatch) before = vm_attributes_to_patch(call, call->prior);

    if (tf_will_replace(call)) {
        plan_replacement(call, before);
        return true;
    }
    if (drives_known)
        return plan_update(call, before, wanted);
    tf_warning(call, NULL, "This plan may detach a disk",
               "Which drives the VM is to have is known only during apply. A disk whose block is "
               "gone by then is detached.");
    return true;
}
