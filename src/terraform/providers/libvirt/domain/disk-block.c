/* The meaning of disk blocks. */
#include "terraform/providers/libvirt/domain/disk-block.h"

#include "terraform/plugin/tables.h"

static const struct {
    const char *name;
    const char *prefix;
} buses[N_DISK_BUSES] = { { "virtio", "vd" }, { "scsi", "sd" }, { "ide", "hd" } };

const char *disk_source_attribute(const TfValue *disk)
{
    static const char *const names[] = { "volume_id", "url", "file" };

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (tf_get_nonempty(disk, names[i]) || tf_is_unknown(disk, names[i]))
            return names[i];
    }
    return "block_device";
}

static GUri *parse_url(const char *url)
{
    return url ? g_uri_parse(url, G_URI_FLAGS_SCHEME_NORMALIZE | G_URI_FLAGS_ENCODED_QUERY, NULL)
               : NULL;
}

/* A URL's port and slashes are spelled in one way, since libvirt rewrites them. The result does not
 * say which attribute it came from, since dmacvicar/libvirt stores a `file` as a `volume_id` if it
 * is in a pool. */
char *disk_source(const TfValue *disk)
{
    const char *attribute = disk_source_attribute(disk);
    const char *text = tf_get_nonempty(disk, attribute);
    g_autoptr(GUri) url = g_str_equal(attribute, "url") ? parse_url(text) : NULL;

    if (!url)
        return g_strdup(text);
    const char *path = g_uri_get_path(url);
    return g_strdup_printf("%s://%s:%d/%s", g_uri_get_scheme(url), g_uri_get_host(url),
                           g_uri_get_port(url), path + strspn(path, "/"));
}

bool disk_file_ends_with(const TfValue *disk, const char *suffix)
{
    const char *attribute = disk_source_attribute(disk);
    g_autofree char *source = disk_source(disk);

    return source && g_str_has_suffix(source, suffix) &&
           (g_str_equal(attribute, "file") || g_str_equal(attribute, "url"));
}

/* dmacvicar/libvirt stores a URL without its query, so a query counts as changed only if one was
 * stored. */
static bool changes_query(const TfValue *stored, const TfValue *configured)
{
    g_autoptr(GUri) before = parse_url(tf_get_nonempty(stored, "url"));
    g_autoptr(GUri) after = parse_url(tf_get_nonempty(configured, "url"));
    const char *query = before ? g_uri_get_query(before) : NULL;

    return query && after && g_strcmp0(query, g_uri_get_query(after)) != 0;
}

bool disk_same_source(const TfValue *stored, const TfValue *configured)
{
    g_autofree char *first = disk_source(stored);
    g_autofree char *second = disk_source(configured);

    return first && g_strcmp0(first, second) == 0 && !changes_query(stored, configured);
}

DiskBus disk_bus(const TfValue *disk)
{
    if (disk_file_ends_with(disk, ".iso"))
        return DISK_BUS_IDE;
    return tf_get_bool(disk, "scsi") ? DISK_BUS_SCSI : DISK_BUS_VIRTIO;
}

const char *disk_bus_name(DiskBus bus)
{
    return buses[bus].name;
}

char *disk_target_name(DiskBus bus, size_t number)
{
    GString *name = g_string_new(NULL);

    for (size_t rest = number + 1; rest > 0; rest = (rest - 1) / 26)
        g_string_prepend_c(name, (char)('a' + (rest - 1) % 26));
    return g_string_free(g_string_prepend(name, buses[bus].prefix), false);
}

/* A virtio disk is numbered by its place among all the blocks, so disks on other buses leave gaps.
 * dmacvicar/libvirt does the same, and guests rely on those names. */
size_t disk_target_number(const TfValue *disks, size_t index)
{
    const DiskBus bus = disk_bus(tf_item(disks, NULL, index));
    size_t number = 0;

    if (bus == DISK_BUS_VIRTIO)
        return index;
    for (size_t i = 0; i < index; i++)
        number += disk_bus(tf_item(disks, NULL, i)) == bus;
    return number;
}

static const TfValue *next_on_bus(const TfValue *disks, DiskBus bus, size_t *position)
{
    while (*position < tf_count(disks, NULL)) {
        const TfValue *disk = tf_item(disks, NULL, (*position)++);
        if (disk_bus(disk) == bus)
            return disk;
    }
    return NULL;
}

int disks_find_system(const TfValue *disks)
{
    for (size_t i = 0; i < tf_count(disks, NULL); i++) {
        if (disk_bus(tf_item(disks, NULL, i)) != DISK_BUS_IDE)
            return (int)i;
    }
    return -1;
}

static bool same_on_bus(const TfValue *stored, const TfValue *configured, DiskBus bus)
{
    size_t stored_position = 0;
    size_t configured_position = 0;

    for (;;) {
        const TfValue *old = next_on_bus(stored, bus, &stored_position);
        const TfValue *new = next_on_bus(configured, bus, &configured_position);

        if (!old || !new)
            return old == new;
        if (!disk_same_source(old, new))
            return false;
        if (bus == DISK_BUS_SCSI && tf_get_nonempty(new, "wwn") &&
            !tf_equivalent_any_case(tf_get(old, "wwn"), tf_get(new, "wwn")))
            return false;
    }
}

/* The lists are compared bus by bus. libvirt sorts disks by bus, so an import and a state from
 * dmacvicar/libvirt have them in that order. */
bool disks_are_same(const TfValue *stored, const TfValue *configured)
{
    for (DiskBus bus = 0; bus < N_DISK_BUSES; bus++) {
        if (!same_on_bus(stored, configured, bus))
            return false;
    }
    return tf_is_known(configured, NULL);
}
