/* What is checked before a VM is touched, above all what would become of its disks. */
#include "terraform/providers/telmate/vm/drives.h"
#include "terraform/providers/telmate/vm/operation.h"

bool vm_validate(TfCall *call, GError **error)
{
    /* Describing it reports what Proxmox could not be told. */
    spec_free(vm_describe(call, call->config, NULL));
    return !tf_failed(call);
}

/* An empty value leaves the setting as it is. */
static void keep_when_empty(TfCall *call, const char *path)
{
    if (tf_is_known(call->state, path) && tf_is_empty(call->state, path) &&
        !tf_is_empty(call->prior, path))
        tf_set(call->state, path, tf_value_copy(tf_get(call->prior, path)));
}

static bool holds_data(const SpecOption *drive)
{
    const char *kind = spec_text(drive, DRIVE_KIND) ?: KIND_DISK;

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

static bool is_detached_by(const SpecOption *old, const SpecOption *change)
{
    const char *kind = spec_text(change, DRIVE_KIND);

    if (kind)
        return !g_str_equal(kind, KIND_IGNORED) && !g_str_equal(kind, KIND_DISK);
    /* A device of the node gives way to a disk on a storage. */
    if (spec_text(old, DRIVE_VOLUME) && spec_text(change, DRIVE_STORAGE))
        return true;
    return change->removed || spec_text(change, DRIVE_PATH) || spec_value(change, DRIVE_VOLUME) ||
           spec_value(change, "pre-enrolled-keys");
}

/* Blocks that are not known yet would look like blocks that were removed. */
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

/* For changes to drives that no state describes. */
static void check_against(TfCall *call, const Spec *changes, const Texts *options,
                          GString *detached)
{
    FOR_EACH_NODE(node, changes->options)
    {
        const SpecOption *change = g_tree_node_value(node);
        const bool enrols = call->prior && drive_changes_keys(change, options);

        if (drive_is(options, change->name, KIND_DISK) &&
            (change->removed || enrols || drive_is_in_the_way(change, options)))
            add_name(detached, change->name);
    }
    drives_check(call, changes, options);
}

static Spec *drives_in_new_slots(const Spec *before, const Spec *wanted)
{
    Spec *added = spec_changes(NULL, wanted);

    FOR_EACH_NODE(node, wanted->options)
    {
        const char *name = g_tree_node_key(node);
        const SpecOption *old = spec_option(before, name);
        const bool was_ignored = g_strcmp0(spec_text(old, DRIVE_KIND), KIND_IGNORED) == 0;
        const bool is_disk =
            g_strcmp0(spec_text(g_tree_node_value(node), DRIVE_KIND), KIND_DISK) == 0;

        if (!option_is_drive(name) || (old && !(was_ignored && is_disk)))
            g_tree_remove(added->options, name);
    }
    return added;
}

/* A slot that gets its first block can hold a disk already: one that was cloned or ignored. */
static void check_new_slots(TfCall *call, const Spec *before, const Spec *wanted, GString *detached)
{
    const Dialect *dialect = call->resource->data;
    g_autoptr(Spec) declared = drives_in_new_slots(before, wanted);
    Job job = job_begin(call);
    g_autoptr(Guest) guest = server_vm_new(&job, dialect->id(call->prior), NULL);

    if (spec_is_empty(declared))
        return;
    if (!guest_find(guest, NULL) || !guest_read_config(guest, NULL))
        return;

    g_autoptr(Spec) placed = vm_describe(call, call->state, guest->options);
    g_autoptr(Spec) added = drives_in_new_slots(before, placed);

    check_against(call, added, guest->options, detached);
}

static bool plan_update(TfCall *call, const Spec *before, const Spec *wanted)
{
    const Dialect *dialect = call->resource->data;
    g_autoptr(Spec) changes = spec_changes(before, wanted);
    g_autoptr(GString) detached = g_string_new(NULL);
    g_autofree char *whose = g_strdup_printf("VM %" G_GINT64_FORMAT, dialect->id(call->prior));

    FOR_EACH_NODE(node, changes->options)
    {
        const SpecOption *change = g_tree_node_value(node);
        const SpecOption *old = spec_option(before, change->name);

        if (!holds_data(old))
            continue;
        if (is_detached_by(old, change))
            add_name(detached, change->name);
        else
            drive_refuse_shrinking(call, change, size_parse(spec_text(old, DRIVE_SIZE), 1));
    }
    check_new_slots(call, before, wanted, detached);
    warn_of_detaching(call, detached, whose);
    return !tf_failed(call);
}

static void plan_replacement(TfCall *call, const Spec *before)
{
    const Dialect *dialect = call->resource->data;
    const CloneSource source = dialect->policy(call->prior, NULL).source;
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
               dialect->id(call->prior), disks->len ? disks->str : "those that were cloned");
}

/* For a new resource that starts from the drives of origin. */
static bool plan_from(TfCall *call, const Guest *origin, const char *whose)
{
    g_autoptr(Spec) wanted = vm_describe(call, call->state, origin->options);
    g_autoptr(Spec) changes = spec_changes(NULL, wanted);
    g_autoptr(GString) detached = g_string_new(NULL);

    spec_add_removals(changes, wanted, origin->options);
    check_against(call, changes, origin->options, detached);
    warn_of_detaching(call, detached, whose);
    return !tf_failed(call);
}

/* The source may not exist yet, or the provider may not be configured. Apply checks again. */
static bool plan_creation(TfCall *call)
{
    const Dialect *dialect = call->resource->data;
    const Policy policy = dialect->policy(call->state, NULL);
    Job job = job_begin(call);
    g_autoptr(Guest) holder = server_vm_new(&job, policy.id, NULL);

    if (policy.adopts && policy.id && guest_find(holder, NULL) && guest_read_config(holder, NULL)) {
        g_autofree char *whose = g_strdup_printf("VM %" G_GINT64_FORMAT, policy.id);

        tf_warning(call, policy.id_path, "This plan takes over a VM",
                   "%s exists. It will be stopped and changed, and destroyed with this resource.",
                   whose);
        return plan_from(call, holder, whose);
    }
    if (!policy.source.id && !policy.source.name)
        return true;

    g_autoptr(Guest) source = source_find(&job, &policy, NULL);

    return !source || plan_from(call, source, "the new clone");
}

static void keep_sticky_attributes(TfCall *call)
{
    for (const TfAttribute *row = call->resource->attributes; row->name; row++) {
        const Stored *stored = row->data;

        if (stored && (stored->flags & STORED_STICKY))
            keep_when_empty(call, row->name);
    }
}

bool vm_plan(TfCall *call, GError **error)
{
    keep_sticky_attributes(call);

    g_autoptr(Spec) wanted = vm_describe(call, call->state, NULL);
    const bool drives_known = drives_are_known(call->config);

    if (tf_failed(call))
        return false;
    if (!call->prior)
        return !drives_known || plan_creation(call);

    g_autoptr(Spec) before = vm_describe(call, call->prior, NULL);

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
