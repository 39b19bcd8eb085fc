/* The volumes behind a VM's drives. */
#include "terraform/providers/telmate/vm/drives.h"

#include <string.h>

static bool wants_kind(const PatchOption *drive, const char *kind)
{
    return g_strcmp0(patch_text(drive, DRIVE_KIND) ?: KIND_DISK, kind) == 0;
}

/* Gives the text that makes Proxmox allocate a volume, such as "local-lvm:32". That number is in
 * GiB, so a disk of any other size starts small and is grown afterwards. */
static char *allocation(const PatchOption *drive)
{
    const char *storage = patch_text(drive, DRIVE_STORAGE) ?: "";
    const int64_t bytes = size_parse(patch_text(drive, DRIVE_SIZE), 1);

    if (wants_kind(drive, KIND_CLOUD_INIT))
        return g_strconcat(storage, ":cloudinit", NULL);
    if (!option_is_slot(drive->name))
        return g_strconcat(storage, ":1", NULL);
    if (bytes % GIB != 0)
        return g_strconcat(storage, ":0.001", NULL);
    return g_strdup_printf("%s:%" G_GINT64_FORMAT, storage, bytes / GIB);
}

char *drive_print_new(const PatchOption *wanted)
{
    const char *volume = patch_text(wanted, DRIVE_VOLUME);

    if (wants_kind(wanted, KIND_IGNORED))
        return NULL;

    g_autoptr(StringMap) properties = string_map_new();

    patch_merge(wanted, properties, true, true);
    if (wants_kind(wanted, KIND_CDROM)) {
        string_map_set(properties, "file", volume ?: "none");
        string_map_set(properties, "media", "cdrom");
    } else if (volume) {
        string_map_set(properties, "file", volume);
    } else {
        g_autofree char *file = allocation(wanted);

        string_map_set(properties, "file", file);
        string_map_set(properties, "format", patch_text(wanted, DRIVE_FORMAT));
    }
    return option_print(wanted->name, properties);
}

/* Tells whether the change gives another value to that part of an existing drive. */
static bool alters(const PatchOption *change, const StringMap *drive, const char *part)
{
    const PatchValue *value = patch_value(change, part);

    return value && value->text && !value->initial &&
           g_strcmp0(value->text, string_map_get(drive, part)) != 0;
}

bool drive_must_be_detached(const PatchOption *change, const StringMap *options)
{
    g_autoptr(StringMap) drive = option_properties(options, change->name);
    const char *kind = string_map_get(drive, DRIVE_KIND);

    if (!drive || wants_kind(change, KIND_IGNORED))
        return false;
    if (alters(change, drive, DRIVE_KIND))
        return true;
    /* Proxmox generates the content of a cloud-init drive, so it is made anew instead of moved. */
    if (g_str_equal(kind, KIND_CLOUD_INIT)) {
        return change->removed || alters(change, drive, DRIVE_STORAGE) ||
               alters(change, drive, DRIVE_FORMAT);
    }
    if (!g_str_equal(kind, KIND_DISK))
        return false;

    const bool is_host_device = !*string_map_get(drive, DRIVE_STORAGE);

    return alters(change, drive, DRIVE_VOLUME) ||
           (is_host_device && alters(change, drive, DRIVE_STORAGE));
}

static bool is_file(const StringMap *drive)
{
    return g_regex_match_simple("\\.(raw|qcow2|vmdk)$", string_map_get(drive, DRIVE_PATH), 0, 0);
}

/* Gives the properties of the disk that the change applies to, or NULL if its slot holds no
 * disk. */
static StringMap *changed_disk(const PatchOption *change, const StringMap *options)
{
    if (change->removed || wants_kind(change, KIND_IGNORED) ||
        !drive_is(options, change->name, KIND_DISK))
        return NULL;
    return option_properties(options, change->name);
}

bool drive_will_move(const PatchOption *change, const StringMap *options)
{
    g_autoptr(StringMap) disk = changed_disk(change, options);

    return disk && (alters(change, disk, DRIVE_STORAGE) ||
                    (alters(change, disk, DRIVE_FORMAT) && is_file(disk)));
}

/* A volume's name tells which VM owns it. Another VM's volume may be attached here, but is not ours
 * to change. */
static bool require_ownership(const ServerVm *vm, const PatchOption *change, const StringMap *disk,
                              GError **error)
{
    g_autofree char *own = g_strdup_printf("(^|/)(vm|base)-%" G_GINT64_FORMAT "-[^/]*$", vm->id);

    if (g_regex_match_simple(own, string_map_get(disk, DRIVE_PATH), 0, 0))
        return true;
    tf_set_error_path(vm->context->call, change->path);
    return api_fail(error, API_ERROR_FAILED,
                    "%s in %s does not belong to VM %" G_GINT64_FORMAT
                    ", so it is neither moved nor resized.",
                    string_map_get(disk, DRIVE_VOLUME), change->name, vm->id);
}

bool drive_move(ServerVm *vm, const PatchOption *change, GError **error)
{
    g_autoptr(StringMap) disk = changed_disk(change, vm->options);

    if (!disk)
        return true;

    const bool converts = alters(change, disk, DRIVE_FORMAT);
    const char *format = converts ? patch_text(change, DRIVE_FORMAT) : NULL;
    const char *storage = patch_text(change, DRIVE_STORAGE) ?: string_map_get(disk, DRIVE_STORAGE);

    if (!drive_will_move(change, vm->options)) {
        if (converts) {
            tf_warning(vm->context->call, patch_value(change, DRIVE_FORMAT)->path,
                       "The disk keeps its format", "The storage %s holds only raw disks, not %s.",
                       storage, format);
        }
        return true;
    }
    if (!require_ownership(vm, change, disk, error))
        return false;
    if (!server_vm_run(
            vm, "POST", "move_disk",
            PARAMETERS("disk", change->name, "storage", storage, "format", format, "delete", "1"),
            TASK_STOPPABLE, error)) {
        return tf_set_error_path(
            vm->context->call,
            (patch_value(change, DRIVE_STORAGE) ?: patch_value(change, DRIVE_FORMAT))->path);
    }
    return server_vm_read_config(vm, error);
}

bool drive_refuse_shrinking(TfCall *call, const PatchOption *change, int64_t bytes)
{
    const PatchValue *size = patch_value(change, DRIVE_SIZE);

    if (!size || !size->text || size->initial || size_parse(size->text, 1) >= bytes)
        return true;

    g_autofree char *present = size_print(bytes);

    return tf_error(call, size->path, "A disk cannot shrink",
                    "%s has %s, and Proxmox cannot make it %s. Ask for at least %s.", change->name,
                    present, size->text, present);
}

/* The content of an EFI disk or a TPM's state is laid out for one type. */
static bool refuse_retyping(TfCall *call, const PatchOption *change, const StringMap *disk,
                            const char *property, const char *fallback)
{
    const PatchValue *type = patch_value(change, property);
    const char *present = string_map_get(disk, property) ?: fallback;

    if (!type || !type->text || type->initial || g_str_equal(type->text, present))
        return true;
    return tf_error(call, type->path, "A disk cannot change its type", "%s is %s, not %s.",
                    change->name, present, type->text);
}

bool drives_check(TfCall *call, const ConfigPatch *changes, const StringMap *options)
{
    FOR_EACH_NODE(node, changes->options)
    {
        const PatchOption *change = g_tree_node_value(node);
        g_autoptr(StringMap) disk = changed_disk(change, options);

        if (!disk || drive_must_be_detached(change, options))
            continue;
        if (!drive_refuse_shrinking(call, change,
                                    size_parse(string_map_get(disk, DRIVE_SIZE), 1)) ||
            !refuse_retyping(call, change, disk, "efitype", "2m") ||
            !refuse_retyping(call, change, disk, "version", "v1.2"))
            return false;
    }
    return true;
}

bool drive_grow(ServerVm *vm, const PatchOption *change, GError **error)
{
    g_autoptr(StringMap) disk = changed_disk(change, vm->options);
    const PatchValue *size = patch_value(change, DRIVE_SIZE);

    if (!disk || !size || !size->text || !*string_map_get(disk, DRIVE_STORAGE))
        return true;

    const int64_t present = size_parse(string_map_get(disk, DRIVE_SIZE), 1);

    if (!drive_refuse_shrinking(vm->context->call, change, present))
        return false;
    if (size_parse(size->text, 1) <= present)
        return true;
    if (!require_ownership(vm, change, disk, error))
        return false;
    if (!server_vm_run(vm, "PUT", "resize", PARAMETERS("disk", change->name, "size", size->text),
                       TASK_MUST_FINISH, error))
        return tf_set_error_path(vm->context->call, size->path);
    return server_vm_read_config(vm, error);
}
