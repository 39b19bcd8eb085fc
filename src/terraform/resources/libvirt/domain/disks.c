/* The disks of a libvirt_domain: their XML, and reading them back. */
#include "terraform/resources/libvirt/domain/domain.h"
#include "terraform/resources/libvirt/state.h"
#include "terraform/resources/libvirt/storage.h"
#include "terraform/resources/libvirt/stylesheet.h"
#include "terraform/resources/libvirt/xml-path.h"

typedef enum {
    BUS_VIRTIO,
    BUS_SCSI,
    BUS_IDE,
    N_BUSES,
} Bus;

static const struct {
    const char *name;
    const char *prefix;
} buses[N_BUSES] = { { "virtio", "vd" }, { "scsi", "sd" }, { "ide", "hd" } };

enum {
    /* The last place on a PC's IDE controller. */
    CLOUDINIT_INDEX = 3
};

static const char *source_attribute(const TfValue *disk)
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

/* What tells one disk's source from another's, however it is spelled: libvirt adds a URL's default
 * port, and the peer stores a file as the volume that it is. NULL if it is not known. */
static char *source_identity(const TfValue *disk)
{
    const char *attribute = source_attribute(disk);
    const char *text = tf_get_nonempty(disk, attribute);
    g_autoptr(GUri) url = g_str_equal(attribute, "url") ? parse_url(text) : NULL;

    if (!url)
        return g_strdup(text);
    const char *path = g_uri_get_path(url);
    return g_strdup_printf("%s://%s:%d/%s", g_uri_get_scheme(url), g_uri_get_host(url),
                           g_uri_get_port(url), path + strspn(path, "/"));
}

static bool names_file_ending(const TfValue *disk, const char *suffix)
{
    const char *attribute = source_attribute(disk);
    g_autofree char *source = source_identity(disk);

    return source && g_str_has_suffix(source, suffix) &&
           (g_str_equal(attribute, "file") || g_str_equal(attribute, "url"));
}

static Bus bus_of(const TfValue *disk)
{
    if (names_file_ending(disk, ".iso"))
        return BUS_IDE;
    return tf_get_bool(disk, "scsi") ? BUS_SCSI : BUS_VIRTIO;
}

/* vda to vdz, then vdaa. */
static char *device_name(const char *prefix, size_t index)
{
    GString *name = g_string_new(NULL);

    for (size_t rest = index + 1; rest > 0; rest = (rest - 1) / 26)
        g_string_prepend_c(name, (char)('a' + (rest - 1) % 26));
    return g_string_free(g_string_prepend(name, prefix), false);
}

static xmlNode *add_disk(xmlNode *devices, Bus bus, size_t index)
{
    g_autofree char *name = device_name(buses[bus].prefix, index);
    xmlNode *node = xml_add(devices, "disk");

    xml_put(node, "@type", "file");
    xml_put(node, "@device", bus == BUS_IDE ? "cdrom" : "disk");
    xml_put(node, "driver/@name", "qemu");
    xml_put(node, "driver/@type", "raw");
    xml_add(node, "source");
    xml_put(node, "target/@dev", name);
    xml_put(node, "target/@bus", buses[bus].name);
    return node;
}

static bool put_volume(TfCall *call, virConnect *connection, const TfValue *disk, xmlNode *node)
{
    const char *path = tf_path_in(call, disk, "volume_id");
    g_autoptr(virStorageVol) volume =
        storage_find_volume(call, connection, tf_get_string(disk, "volume_id"), path);
    g_autoptr(xmlDoc) document =
        volume ? take_description(call, virStorageVolGetXMLDesc(volume, 0), "volume") : NULL;
    if (!document)
        return false;

    g_autoptr(virStoragePool) pool = virStoragePoolLookupByVolume(volume);
    if (!pool)
        return report_libvirt(call, path, "find the volume's pool");

    xml_put(node, "@type", "volume");
    xml_put(node, "source/@pool", virStoragePoolGetName(pool));
    xml_put(node, "source/@volume", virStorageVolGetName(volume));
    if (xml_value_is(xmlDocGetRootElement(document), "target/format/@type", "qcow2"))
        xml_put(node, "driver/@type", "qcow2");
    return true;
}

static bool put_url(TfCall *call, const TfValue *disk, xmlNode *node)
{
    g_autoptr(GUri) url = g_uri_parse(tf_get_string(disk, "url"), G_URI_FLAGS_ENCODED_QUERY, NULL);
    if (!url || !g_uri_get_host(url))
        return tf_error(call, tf_path_in(call, disk, "url"), "Invalid URL",
                        "It must be like http://host/path.");

    xml_put(node, "@type", "network");
    xml_put(node, "source/@protocol", g_uri_get_scheme(url));
    xml_put(node, "source/@name", g_uri_get_path(url));
    xml_put(node, "source/@query", g_uri_get_query(url));
    xml_put(node, "source/host/@name", g_uri_get_host(url));
    if (g_uri_get_port(url) > 0)
        xml_put_number(node, "source/host/@port", g_uri_get_port(url));
    return true;
}

static bool put_source(TfCall *call, virConnect *connection, const TfValue *disk, xmlNode *node)
{
    const char *attribute = source_attribute(disk);

    if (names_file_ending(disk, ".qcow2"))
        xml_put(node, "driver/@type", "qcow2");
    if (g_str_equal(attribute, "volume_id"))
        return put_volume(call, connection, disk, node);
    if (g_str_equal(attribute, "url"))
        return put_url(call, disk, node);
    if (g_str_equal(attribute, "file")) {
        xml_put(node, "source/@file", tf_get_string(disk, "file"));
    } else {
        xml_put(node, "@type", "block");
        xml_put(node, "source/@dev", tf_get_string(disk, "block_device"));
    }
    return true;
}

static void put_wwn(TfValue *disk, xmlNode *node)
{
    if (!tf_get_nonempty(disk, "wwn")) {
        g_autofree char *wwn =
            g_strdup_printf("05abcd%02x%08x", g_random_int_range(0, 256), g_random_int());
        tf_set_string(disk, "wwn", wwn);
    }
    xml_put(node, "wwn", tf_get_string(disk, "wwn"));
}

static bool add_cloudinit(TfCall *call, virConnect *connection, xmlNode *devices)
{
    g_autofree char *path = cloudinit_path(call, connection);
    if (!path)
        return false;

    xmlNode *node = add_disk(devices, BUS_IDE, CLOUDINIT_INDEX);
    xml_put(node, "source/@file", path);
    xml_put(node, "serial", CLOUDINIT_SERIAL);
    return true;
}

bool disks_define(TfCall *call, virConnect *connection, xmlNode *devices)
{
    size_t counts[N_BUSES] = { 0 };

    for (size_t i = 0; i < tf_count(call->state, "disk"); i++) {
        TfValue *disk = tf_edit_item(call->state, "disk", i);
        const Bus bus = bus_of(disk);

        /* Guests' configurations rely on the peer's names, gaps and all. */
        xmlNode *node = add_disk(devices, bus, bus == BUS_VIRTIO ? i : counts[bus]++);
        if (!put_source(call, connection, disk, node))
            return false;
        if (bus == BUS_SCSI)
            put_wwn(disk, node);
    }
    if (tf_get_nonempty(call->state, "cloudinit") && !add_cloudinit(call, connection, devices))
        return false;
    if (counts[BUS_SCSI] > 0) {
        xml_put(devices, "controller/@type", "scsi");
        xml_put(devices, "controller/@model", "virtio-scsi");
    }
    return true;
}

void disks_add_ignition(xmlNode *devices, const char *path, size_t index)
{
    xmlNode *node = add_disk(devices, BUS_VIRTIO, index);

    xml_put(node, "source/@file", path);
    xml_add(node, "readonly");
    xml_put(node, "serial", IGNITION_SERIAL);
}

static bool has_target(const xmlNode *devices, const char *name)
{
    XML_FOR_EACH (disk, devices, "disk") {
        if (xml_value_is(disk, "target/@dev", name))
            return true;
    }
    return false;
}

void disks_move_off_ide(xmlNode *domain)
{
    const char *machine = xml_value(domain, "os/type/@machine");
    const xmlNode *devices = xml_child(domain, "devices");
    size_t index = 0;

    if (!machine || !strstr(machine, "q35"))
        return;
    XML_FOR_EACH (disk, devices, "disk") {
        while (xml_value_is(disk, "target/@bus", "ide")) {
            g_autofree char *name = device_name("sd", index++);
            if (has_target(devices, name))
                continue;
            xml_put(disk, "target/@dev", name);
            xml_put(disk, "target/@bus", "sata");
        }
    }
}

/* Reading */

static char *read_url(const xmlNode *source)
{
    const char *name = xml_attribute(source, "name");
    const char *port = xml_value(source, "host/@port");
    g_autofree char *path = g_strconcat(name && *name == '/' ? "" : "/", name, NULL);

    return g_uri_join(G_URI_FLAGS_ENCODED_QUERY, xml_attribute(source, "protocol"), NULL,
                      xml_value(source, "host/@name"),
                      port ? (int)xml_number(source, "host/@port") : -1, path,
                      xml_attribute(source, "query"), NULL);
}

static char *read_volume_key(virConnect *connection, const xmlNode *source)
{
    const char *pool_name = xml_attribute(source, "pool");
    const char *name = xml_attribute(source, "volume");
    g_autoptr(virStoragePool) pool = virStoragePoolLookupByName(connection, pool_name);
    g_autoptr(virStorageVol) volume = pool ? virStorageVolLookupByName(pool, name) : NULL;

    return volume ? g_strdup(virStorageVolGetKey(volume)) : g_strjoin("/", pool_name, name, NULL);
}

static TfValue *read_disk(virConnect *connection, const xmlNode *node)
{
    const xmlNode *source = xml_child(node, "source");
    TfValue *disk = tf_value_new_object();

    if (xml_attribute(source, "volume")) {
        g_autofree char *key = read_volume_key(connection, source);
        tf_set_string(disk, "volume_id", key);
    } else if (xml_attribute(source, "protocol")) {
        g_autofree char *url = read_url(source);
        tf_set_string(disk, "url", url);
    }
    tf_set_string(disk, "file", xml_attribute(source, "file"));
    tf_set_string(disk, "block_device", xml_attribute(source, "dev"));
    tf_set_bool(disk, "scsi", xml_value_is(node, "target/@bus", "scsi"));
    tf_set_string(disk, "wwn", xml_value(node, "wwn"));
    return disk;
}

static bool same_source(const TfValue *a, const TfValue *b)
{
    g_autofree char *first = source_identity(a);
    g_autofree char *second = source_identity(b);

    return first && g_strcmp0(first, second) == 0;
}

/* A volume is told by its name, which holds even while it is missing or its pool is stopped. An
 * installer's CD that was ejected is no reason for a new domain. */
static bool stands_for(const TfValue *disk, const xmlNode *node)
{
    const char *volume = xml_value(node, "source/@volume");
    const char *key = tf_get_nonempty(disk, "volume_id");

    if (volume) {
        g_autofree char *ending = g_strconcat("/", volume, NULL);
        return key && g_str_has_suffix(key, ending);
    }
    g_autoptr(TfValue) seen = read_disk(NULL, node);
    if (!tf_get_nonempty(seen, source_attribute(seen)))
        return bus_of(disk) == BUS_IDE;
    return same_source(disk, seen);
}

static bool claim(GPtrArray *nodes, const TfValue *disk)
{
    for (guint i = 0; i < nodes->len; i++) {
        if (stands_for(disk, nodes->pdata[i])) {
            g_ptr_array_remove_index(nodes, i);
            return true;
        }
    }
    return false;
}

/* Releases of the peer before 0.7 did not mark the cloud-init drive: it is told by its image, or by
 * being empty once that is ejected. */
static bool is_unmarked_cloudinit(const TfValue *state, const xmlNode *node)
{
    const char *id = tf_get_nonempty(state, "cloudinit");
    g_autofree char *path = id ? storage_key_in(id) : NULL;

    return xml_attribute_is(node, "device", "cdrom") &&
           (!xml_child(node, "source") || (path && xml_value_is(node, "source/@file", path)));
}

/* libvirt sorts disks by bus, so blocks are matched by their sources, not by position. */
void disks_read(TfValue *state, virConnect *connection, const xmlNode *devices)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    TfValue *disks = tf_value_new_list();

    XML_FOR_EACH (node, devices, "disk") {
        if (!xml_value_is(node, "serial", CLOUDINIT_SERIAL) &&
            !xml_value_is(node, "serial", IGNITION_SERIAL))
            g_ptr_array_add(nodes, node);
    }
    for (size_t i = 0; i < tf_count(state, "disk"); i++) {
        if (claim(nodes, tf_item(state, "disk", i)))
            tf_append(disks, NULL, tf_value_copy(tf_item(state, "disk", i)));
    }
    for (guint i = 0; i < nodes->len; i++) {
        if (!is_unmarked_cloudinit(state, nodes->pdata[i]))
            tf_append(disks, NULL, read_disk(connection, nodes->pdata[i]));
    }
    tf_set(state, "disk", disks);
}

static const TfValue *next_on_bus(const TfValue *disks, Bus bus, size_t *position)
{
    while (*position < tf_count(disks, NULL)) {
        const TfValue *disk = tf_item(disks, NULL, (*position)++);
        if (bus_of(disk) == bus)
            return disk;
    }
    return NULL;
}

/* The peer stores a URL without its query, so only a query that was stored can differ. */
static bool changes_query(const TfValue *stored, const TfValue *configured)
{
    g_autoptr(GUri) before = parse_url(tf_get_nonempty(stored, "url"));
    g_autoptr(GUri) after = parse_url(tf_get_nonempty(configured, "url"));
    const char *query = before ? g_uri_get_query(before) : NULL;

    return query && after && g_strcmp0(query, g_uri_get_query(after)) != 0;
}

static bool same_on_bus(const TfValue *stored, const TfValue *configured, Bus bus)
{
    size_t stored_position = 0;
    size_t configured_position = 0;

    for (;;) {
        const TfValue *old = next_on_bus(stored, bus, &stored_position);
        const TfValue *new = next_on_bus(configured, bus, &configured_position);

        if (!old || !new)
            return old == new;
        if (!same_source(old, new) || changes_query(old, new))
            return false;
        if (bus == BUS_SCSI && tf_get_nonempty(new, "wwn") &&
            !tf_equivalent_any_case(tf_get(old, "wwn"), tf_get(new, "wwn")))
            return false;
    }
}

bool disks_are_same(const TfValue *stored, const TfValue *configured)
{
    for (Bus bus = 0; bus < N_BUSES; bus++) {
        if (!same_on_bus(stored, configured, bus))
            return false;
    }
    return tf_is_known(configured, NULL);
}
