/* The volumes behind a VM's drives. */
#include "terraform/providers/telmate/vm/drives.h"

#include "hypervisors/proxmox/api/property.h"

#include <string.h>

static bool wants_kind(const SpecOption *drive, const char *kind)
{
    return g_strcmp0(spec_text(drive, DRIVE_KIND) ?: KIND_DISK, kind) == 0;
}

/* The volume that exists already and is to be attached, or NULL. */
static char *given_volume(const SpecOption *drive)
{
    const char *path = spec_text(drive, DRIVE_PATH);
    const char *storage = spec_text(drive, DRIVE_STORAGE);

    if (!path)
        return g_strdup(spec_text(drive, DRIVE_VOLUME));
    return storage && path[0] != '/' ? g_strconcat(storage, ":", path, NULL) : g_strdup(path);
}

/* Proxmox allocates in GiB. Any other size starts small and is grown. */
static char *allocation(const SpecOption *drive)
{
    const char *storage = spec_text(drive, DRIVE_STORAGE) ?: "";
    const int64_t bytes = size_parse(spec_text(drive, DRIVE_SIZE), 1);

    if (wants_kind(drive, KIND_CLOUD_INIT))
        return g_strconcat(storage, ":cloudinit", NULL);
    if (!option_is_slot(drive->name))
        return g_strconcat(storage, ":1", NULL);
    if (bytes % GIB != 0)
        return g_strconcat(storage, ":0.001", NULL);
    return g_strdup_printf("%s:%" G_GINT64_FORMAT, storage, bytes / GIB);
}

char *drive_print_new(const SpecOption *wanted)
{
    g_autofree char *volume = given_volume(wanted);

    if (wants_kind(wanted, KIND_IGNORED))
        return NULL;

    g_autoptr(Texts) properties = texts_new();

    spec_merge(wanted, properties, true, true);
    if (wants_kind(wanted, KIND_CDROM)) {
        texts_set(properties, "file", volume ?: "none");
        texts_set(properties, "media", "cdrom");
    } else if (volume) {
        texts_set(properties, "file", volume);
    } else {
        g_autofree char *file = allocation(wanted);

        texts_set(properties, "file", file);
        texts_set(properties, "format", spec_text(wanted, DRIVE_FORMAT));
    }
    return option_print(wanted->name, properties);
}

/* Whether the change sets that part of an existing drive to something else. */
static bool alters(const SpecOption *change, const Texts *drive, const char *part)
{
    const SpecValue *value = spec_value(change, part);

    return value && value->text && !value->initial &&
           g_strcmp0(value->text, texts_get(drive, part)) != 0;
}

bool drive_is_in_the_way(const SpecOption *change, const Texts *options)
{
    g_autoptr(Texts) drive = option_properties(options, change->name);
    const char *kind = texts_get(drive, DRIVE_KIND);

    if (!drive || wants_kind(change, KIND_IGNORED))
        return false;
    if (alters(change, drive, DRIVE_KIND))
        return true;
    /* A VM has one such drive at most, and its content is generated: it is remade, not moved. */
    if (g_str_equal(kind, KIND_CLOUD_INIT)) {
        return change->removed || alters(change, drive, DRIVE_STORAGE) ||
               alters(change, drive, DRIVE_FORMAT);
    }
    if (!g_str_equal(kind, KIND_DISK))
        return false;

    const bool is_host_device = !*texts_get(drive, DRIVE_STORAGE);

    return alters(change, drive, DRIVE_PATH) || alters(change, drive, DRIVE_VOLUME) ||
           (is_host_device && alters(change, drive, DRIVE_STORAGE));
}

bool drive_changes_keys(const SpecOption *change, const Texts *options)
{
    const SpecValue *keys = spec_value(change, "pre-enrolled-keys");
    g_autofree char *present = option_get(options, change->name, "pre-enrolled-keys");

    return keys && !keys->initial && texts_get(options, change->name) &&
           proxmox_boolean(keys->text, false) != proxmox_boolean(present, false);
}

static bool is_file(const Texts *drive)
{
    return g_regex_match_simple("\\.(raw|qcow2|vmdk)$", texts_get(drive, DRIVE_PATH), 0, 0);
}

/* NULL unless the slot holds a disk that the change is about. */
static Texts *changed_disk(const SpecOption *change, const Texts *options)
{
    if (change->removed || wants_kind(change, KIND_IGNORED) ||
        !drive_is(options, change->name, KIND_DISK))
        return NULL;
    return option_properties(options, change->name);
}

bool drive_will_move(const SpecOption *change, const Texts *options)
{
    g_autoptr(Texts) disk = changed_disk(change, options);

    return disk && (alters(change, disk, DRIVE_STORAGE) ||
                    (alters(change, disk, DRIVE_FORMAT) && is_file(disk)));
}

static bool require_ownership(const Guest *guest, const SpecOption *change, const Texts *disk,
                              GError **error)
{
    g_autofree char *own = g_strdup_printf("(^|/)(vm|base)-%" G_GINT64_FORMAT "-[^/]*$", guest->id);

    if (g_regex_match_simple(own, texts_get(disk, DRIVE_PATH), 0, 0))
        return true;
    tf_set_error_path(guest->job->call, change->path);
    return job_fail(error, JOB_FAILED,
                    "%s in %s does not belong to VM %" G_GINT64_FORMAT
                    ", so it is neither moved nor resized.",
                    texts_get(disk, DRIVE_VOLUME), change->name, guest->id);
}

bool drive_move(Guest *guest, const SpecOption *change, GError **error)
{
    g_autoptr(Texts) disk = changed_disk(change, guest->options);

    if (!disk)
        return true;

    const bool converts = alters(change, disk, DRIVE_FORMAT);
    const char *format = converts ? spec_text(change, DRIVE_FORMAT) : NULL;
    const char *storage = spec_text(change, DRIVE_STORAGE) ?: texts_get(disk, DRIVE_STORAGE);

    if (!drive_will_move(change, guest->options)) {
        if (converts) {
            tf_warning(guest->job->call, spec_value(change, DRIVE_FORMAT)->path,
                       "The disk keeps its format", "The storage %s holds only raw disks, not %s.",
                       storage, format);
        }
        return true;
    }
    if (!require_ownership(guest, change, disk, error))
        return false;
    if (!guest_run(
            guest, "POST", "move_disk",
            PARAMETERS("disk", change->name, "storage", storage, "format", format, "delete", "1"),
            TASK_STOPPABLE, error)) {
        return tf_set_error_path(
            guest->job->call,
            (spec_value(change, DRIVE_STORAGE) ?: spec_value(change, DRIVE_FORMAT))->path);
    }
    return guest_read_config(guest, error);
}

bool drive_refuse_shrinking(TfCall *call, const SpecOption *change, int64_t bytes)
{
    const SpecValue *size = spec_value(change, DRIVE_SIZE);

    if (!size || !size->text || size->initial || size_parse(size->text, 1) >= bytes)
        return true;

    g_autofree char *present = size_print(bytes);

    return tf_error(call, size->path, "A disk cannot shrink",
                    "%s has %s, and Proxmox cannot make it %s. Ask for at least %s.", change->name,
                    present, size->text, present);
}

/* The content of an EFI disk or a TPM's state is laid out for one type. */
static bool refuse_retyping(TfCall *call, const SpecOption *change, const Texts *disk,
                            const char *property, const char *fallback)
{
    const SpecValue *type = spec_value(change, property);
    const char *present = texts_get(disk, property) ?: fallback;

    if (!type || !type->text || type->initial || g_str_equal(type->text, present))
        return true;
    return tf_error(call, type->path, "A disk cannot change its type", "%s is %s, not %s.",
                    change->name, present, type->text);
}

bool drives_check(TfCall *call, const Spec *changes, const Texts *options)
{
    FOR_EACH_NODE(node, changes->options)
    {
        const SpecOption *change = g_tree_node_value(node);
        g_autoptr(Texts) disk = changed_disk(change, options);

        if (!disk || drive_is_in_the_way(change, options))
            continue;
        if (!drive_refuse_shrinking(call, change, size_parse(texts_get(disk, DRIVE_SIZE), 1)) ||
            !refuse_retyping(call, change, disk, "efitype", "2m") ||
            !refuse_retyping(call, change, disk, "version", "v1.2"))
            return false;
    }
    return true;
}

bool drive_grow(Guest *guest, const SpecOption *change, GError **error)
{
    g_autoptr(Texts) disk = changed_disk(change, guest->options);
    const SpecValue *size = spec_value(change, DRIVE_SIZE);

    if (!disk || !size || !size->text || !*texts_get(disk, DRIVE_STORAGE))
        return true;
    /* The default size is not forced on a volume that was there before. */
    if (size->initial && spec_text(change, DRIVE_PATH))
        return true;

    const int64_t present = size_parse(texts_get(disk, DRIVE_SIZE), 1);

    if (!drive_refuse_shrinking(guest->job->call, change, present))
        return false;
    if (size_parse(size->text, 1) <= present)
        return true;
    if (!require_ownership(guest, change, disk, error))
        return false;
    if (!guest_run(guest, "PUT", "resize", PARAMETERS("disk", change->name, "size", size->text),
                   TASK_FINISHES, error))
        return tf_set_error_path(guest->job->call, size->path);
    return guest_read_config(guest, error);
}
