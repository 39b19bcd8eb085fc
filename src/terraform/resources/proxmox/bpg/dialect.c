/* What proxmox_virtual_environment_vm means beyond its table. */
#include "terraform/resources/proxmox/bpg/vm.h"

#include <string.h>

static TimeLimit limit(const TfValue *value, const char *attribute)
{
    return (TimeLimit){ tf_get_int(value, attribute), attribute };
}

static Policy policy(const TfValue *value, const char *current_node)
{
    const bool is_clone = tf_count(value, "clone") > 0;
    const bool full = tf_get_bool(value, "clone.0.full");

    return (Policy){
        .id = MAX(tf_get_int(value, "vm_id"), 0),
        .id_path = "vm_id",
        /* A VM that has moved since the plan stays, unless the user has allowed migrations. */
        .node = current_node && !tf_get_bool(value, "migrate") ? NULL
                                                               : tf_get_string(value, "node_name"),
        .node_path = "node_name",
        .source = { .id = tf_get_int(value, "clone.0.vm_id"),
                    .path = "clone.0.vm_id",
                    .storage = tf_get_nonempty(value, "clone.0.datastore_id"),
                    .storage_path = "clone.0.datastore_id",
                    .full = full,
                    .attempts = tf_get_int(value, "clone.0.retries") },
        .inherits = is_clone,
        .may_restart = tf_get_bool(value, "reboot_after_update"),
        .restart_path = "reboot_after_update",
        .keys_need_restart = true,
        .stops_before_delete = tf_get_bool(value, "stop_on_destroy"),
        .purges = tf_get_bool(value, "purge_on_destroy"),
        .deletes_unreferenced_disks = tf_get_bool(value, "delete_unreferenced_disks_on_destroy"),
        .create = limit(value, is_clone ? "timeout_clone" : "timeout_create"),
        .update = limit(value, "timeout_create"),
        .migrate = limit(value, "timeout_migrate"),
        .start = limit(value, "timeout_start_vm"),
        .stop = limit(value, "timeout_stop_vm"),
        .shutdown = limit(value, "timeout_shutdown_vm"),
        .restart = limit(value, "timeout_reboot"),
    };
}

static int64_t id(const TfValue *state)
{
    return vm_id_parse(tf_get_string(state, "id"));
}

static void set_identity(TfValue *state, const Guest *guest)
{
    tf_set_string(state, "id", number_text(guest->id).text);
    tf_set_int(state, "vm_id", guest->id);
    tf_set_string(state, "node_name", guest->node);
}

static void describe_cdrom(const Mapping *mapping, const TfValue *cdrom)
{
    const char *slot =
        tf_is_null(cdrom, "interface") ? "ide3" : tf_get_nonempty(cdrom, "interface");

    if (cdrom && slot && stored_add_drive(mapping, slot, KIND_CDROM, "cdrom.0")) {
        stored_set(mapping, slot, DRIVE_VOLUME, tf_get_nonempty(cdrom, "file_id") ?: "cdrom",
                   "cdrom.0.file_id");
    }
}

static void describe_cloud_init(const Mapping *mapping, const TfValue *block)
{
    const char *slot =
        tf_get_nonempty(block, "interface") ?: drive_find_cloud_init(mapping->options);

    /* A clone's source decides, and is not known before it is cloned. */
    if (!block || (!slot && mapping->inherits && !mapping->options) ||
        tf_is_unknown(block, "interface"))
        return;
    slot = slot ?: "ide2";
    if (!stored_add_drive(mapping, slot, KIND_CLOUD_INIT, "initialization.0"))
        return;
    stored_set(mapping, slot, DRIVE_STORAGE, tf_get_nonempty(block, "datastore_id"),
               "initialization.0.datastore_id");
    stored_set(mapping, slot, DRIVE_FORMAT, tf_get_nonempty(block, "file_format"),
               "initialization.0.file_format");
}

static void describe_boot_order(const Mapping *mapping, const TfValue *value)
{
    const char *const candidates[] = {
        tf_get_nonempty(value, "cdrom.0.interface") ?: "",
        "ide0",
        "sata0",
        "scsi0",
        "virtio0",
        "net0",
    };
    g_autoptr(GString) order = g_string_new(NULL);

    if (!tf_is_empty(value, "boot_order") && tf_is_known(value, "boot_order")) {
        spec_set(mapping->spec, "boot", "legacy", NULL, "boot_order");
        return;
    }
    if (mapping->inherits || mapping->call->prior)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        const SpecOption *device = spec_option(mapping->spec, candidates[i]);
        const bool is_disk_or_nic =
            g_str_equal(spec_text(device, DRIVE_KIND) ?: KIND_DISK, KIND_DISK);

        if (device && (i == 0 || is_disk_or_nic))
            g_string_append_printf(order, ";%s", candidates[i]);
    }
    if (order->len > 0)
        spec_set(mapping->spec, "boot", "order", order->str + 1, "boot_order");
}

static void describe(const Mapping *mapping, const TfValue *value)
{
    FOR_EACH_NODE(node, mapping->spec->options)
    {
        const SpecOption *option = g_tree_node_value(node);

        if (option_is_slot(option->name))
            spec_set(mapping->spec, option->name, DRIVE_KIND, KIND_DISK, option->path);
    }
    describe_cdrom(mapping, tf_get(value, "cdrom.0"));
    describe_cloud_init(mapping, tf_get(value, "initialization.0"));
    describe_boot_order(mapping, value);

    if (tf_count(value, "memory") > 0) {
        g_autofree char *name = g_strdup_printf("vm-%" G_GINT64_FORMAT "-ivshmem", id(value));
        const bool shares = tf_get_int(value, "memory.0.shared") > 0 && id(value);

        spec_set(mapping->spec, "ivshmem", "name", shares ? name : NULL, "memory.0.shared");
    }
}

static void read_cdrom(const Mapping *mapping, TfValue *state)
{
    const char *slot = tf_get_nonempty(state, "cdrom.0.interface") ?: "ide3";

    if (!drive_is(mapping->options, slot, KIND_CDROM)) {
        tf_set(state, "cdrom", tf_value_new_list());
        return;
    }
    if (tf_count(state, "cdrom") == 0) {
        if (mapping->inherits)
            return;
        tf_append(state, "cdrom", stored_default_block(bpg_cdrom_attributes));
    }

    g_autofree char *volume = option_get(mapping->options, slot, DRIVE_VOLUME);

    if (tf_get_nonempty(state, "cdrom.0.file_id") || !g_str_equal(volume, "cdrom"))
        tf_set_string(state, "cdrom.0.file_id", volume);
}

static void read_cloud_init(const Mapping *mapping, TfValue *state)
{
    const char *slot = drive_find_cloud_init(mapping->options);
    TfValue *block = tf_edit_item(state, "initialization", 0);

    if (!block && (!slot || mapping->inherits))
        return;
    if (!block) {
        block =
            tf_append(state, "initialization", stored_default_block(bpg_initialization_attributes));
        stored_read(mapping, bpg_initialization_attributes, block, NULL);
    }

    g_autoptr(Texts) drive = slot ? option_properties(mapping->options, slot) : NULL;
    const char *extension = strrchr(texts_get(drive, DRIVE_PATH) ?: "", '.');

    tf_set_string(block, "interface", slot ?: "");
    tf_set_string(block, "datastore_id", texts_get(drive, DRIVE_STORAGE) ?: "");
    tf_set_string(block, "file_format",
                  texts_get(drive, "format")
                      ?: extension ? extension + 1
                                   : "");
}

static void read_state(const Mapping *mapping, TfValue *state)
{
    read_cdrom(mapping, state);
    read_cloud_init(mapping, state);
    if (!tf_get_bool(state, "template"))
        tf_set_bool(state, "started",
                    g_strcmp0(texts_get(mapping->options, OPTION_RUNNING), "1") == 0);
}

const Dialect bpg_dialect = { policy, id, set_identity, describe, read_state };
