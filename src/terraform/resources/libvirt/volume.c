/* libvirt_volume: an empty disk, a copy of an image, or an overlay on another volume. */
#include "terraform/resources/libvirt/resources.h"
#include "terraform/resources/libvirt/state.h"
#include "terraform/resources/libvirt/stylesheet.h"
#include "terraform/resources/libvirt/transfer.h"
#include "terraform/resources/libvirt/xml-path.h"

#include <inttypes.h>

/* libvirt rounds a size up: that of a file to KiB, that of a logical volume to extents. */
enum {
    FILE_GRAIN = 1024,
    BLOCK_GRAIN = 4 * 1024 * 1024,
};

static bool rounds_to(int64_t asked, int64_t got, int64_t grain)
{
    return asked > 0 && asked <= got && got - asked < grain && got % 512 == 0;
}

static bool equivalent_size(const TfValue *stored, const TfValue *other)
{
    const int64_t asked = tf_get_int(other, NULL);

    return asked == 0 || rounds_to(asked, tf_get_int(stored, NULL), FILE_GRAIN);
}

/* libvirt calls a raw volume "iso" once it has seen a CD's file system in it. */
static bool is_raw(const char *format)
{
    return g_strcmp0(format, "raw") == 0 || g_strcmp0(format, "iso") == 0;
}

static bool equivalent_format(const TfValue *stored, const TfValue *other)
{
    return is_raw(tf_get_string(stored, NULL)) && is_raw(tf_get_string(other, NULL));
}

static const TfAttribute attributes[] = {
    ID_ATTRIBUTE("The volume's key; in a `dir` pool, its path."),
    VOLUME_NAME_ATTRIBUTE,
    VOLUME_POOL_ATTRIBUTE,
    { "source", &tf_string, TF_OPTIONAL | TF_REPLACES,
      .doc = "An image to upload as it is: a path on the machine that runs Terraform, or a `file`, "
             "`http` or `https` URL. For a bigger disk, put an overlay on it." },
    { "size", &tf_int, TF_OPTIONAL | TF_COMPUTED | TF_REPLACES, .equivalent = equivalent_size,
      .doc = "The size that the guest sees, in bytes. An overlay has its base's by default." },
    { "format", &tf_string, TF_OPTIONAL | TF_COMPUTED | TF_REPLACES,
      .equivalent = equivalent_format,
      .doc = "Such as `raw`. By default it is the source's, or else `qcow2`." },
    { "base_volume_id", &tf_string, TF_OPTIONAL | TF_REPLACES,
      .doc = "Makes this an overlay on the volume with that key." },
    { "base_volume_name", &tf_string, TF_OPTIONAL | TF_REPLACES,
      .doc = "Makes this an overlay on the volume with that name." },
    { "base_volume_pool", &tf_string, TF_OPTIONAL | TF_REPLACES,
      .doc = "Where `base_volume_name` is, if not in this volume's pool." },
    STYLESHEET_BLOCK,
    { 0 },
};

/* Modules pass "" and 0 for what they leave out, so only other values conflict. */
static void refuse_both(TfCall *call, const char *first, const char *second, const char *advice)
{
    const TfValue *config = call->config;

    if (tf_is_known(config, first) && !tf_is_empty(config, first) && tf_is_known(config, second) &&
        !tf_is_empty(config, second))
        tf_error(call, second, "Conflicting attributes", "%s cannot be set with %s. %s", second,
                 first, advice);
}

static bool validate_volume(TfCall *call, GError **error)
{
    const char *overlay = "Upload the image as one volume, and make another an overlay on it.";

    refuse_both(call, "source", "size", overlay);
    refuse_both(call, "source", "base_volume_id", overlay);
    refuse_both(call, "source", "base_volume_name", overlay);
    refuse_both(call, "base_volume_id", "base_volume_name", "Keep one of them.");
    if (tf_get_int(call->config, "size") < 0)
        tf_error(call, "size", "Invalid size", "A size cannot be negative.");
    return !tf_failed(call);
}

/* An import knows an overlay's base by its key. Naming the same base otherwise is no new volume. */
static bool plan_volume(TfCall *call, GError **error)
{
    const char *key = tf_get_nonempty(call->prior, "base_volume_id");
    const char *name = tf_get_nonempty(call->state, "base_volume_name");
    if (!key || !name || !tf_is_known(call->state, "base_volume_pool"))
        return true;

    const char *elsewhere = tf_get_nonempty(call->state, "base_volume_pool");
    const char *pool_name = elsewhere ? elsewhere : tf_get_string(call->prior, "pool");
    g_autoptr(virConnect) connection = host_connect(call);
    g_autoptr(virStoragePool) pool =
        connection ? virStoragePoolLookupByName(connection, pool_name) : NULL;
    g_autoptr(virStorageVol) base = pool ? virStorageVolLookupByName(pool, name) : NULL;
    if (base && g_str_equal(virStorageVolGetKey(base), key)) {
        copy_at(call->state, call->prior, "base_volume_id");
        copy_at(call->state, call->prior, "base_volume_name");
        copy_at(call->state, call->prior, "base_volume_pool");
    }
    return connection != NULL;
}

static virStorageVol *find_base(TfCall *call, virConnect *connection)
{
    const char *key = tf_get_nonempty(call->state, "base_volume_id");
    if (key)
        return storage_find_volume(call, connection, key, "base_volume_id");

    const bool elsewhere = tf_get_nonempty(call->state, "base_volume_pool");
    g_autoptr(virStoragePool) pool =
        storage_open_pool(call, connection, elsewhere ? "base_volume_pool" : "pool");
    if (!pool)
        return NULL;

    virStorageVol *base =
        virStorageVolLookupByName(pool, tf_get_string(call->state, "base_volume_name"));
    if (!base)
        report_libvirt(call, "base_volume_name", "find the base volume");
    return base;
}

static bool add_base(TfCall *call, virConnect *connection, xmlNode *volume)
{
    g_autoptr(virStorageVol) base = find_base(call, connection);
    g_autoptr(xmlDoc) document =
        base ? take_description(call, virStorageVolGetXMLDesc(base, 0), "volume") : NULL;
    if (!document)
        return false;

    const xmlNode *description = xmlDocGetRootElement(document);
    const int64_t base_size = xml_number(description, "capacity");
    const int64_t size = tf_get_int(call->state, "size");
    if (size > 0 && size < base_size)
        return tf_error(call, "size", "The overlay is too small",
                        "Its base has %" PRId64 " bytes, and it must have at least as many.",
                        base_size);

    const char *format = xml_value(description, "target/format/@type");
    xml_put_number(volume, "capacity", MAX(size, base_size));
    xml_put(volume, "backingStore/path", xml_value(description, "target/path"));
    xml_put(volume, "backingStore/format/@type", is_raw(format) ? "raw" : format);
    return true;
}

static virStorageVol *create_without_source(TfCall *call, virStoragePool *pool)
{
    const char *format = tf_get_nonempty(call->state, "format");
    const int64_t size = tf_get_int(call->state, "size");
    const bool is_overlay = tf_get_nonempty(call->state, "base_volume_id") ||
                            tf_get_nonempty(call->state, "base_volume_name");
    g_autoptr(xmlDoc) definition =
        storage_definition(call, format ? format : "qcow2", MAX(size, 1));

    if (is_overlay &&
        !add_base(call, virStoragePoolGetConnect(pool), xmlDocGetRootElement(definition)))
        return NULL;
    return storage_create(call, pool, definition);
}

static void read_format(TfCall *call, const char *format)
{
    const char *stored = tf_get_nonempty(call->state, "format");

    /* libvirt guesses it from the contents, which a guest can write; so it is taken only once. */
    if (!stored)
        tf_set_string(call->state, "format", format ? format : "raw");
    else if (!call->prior && format && !g_str_equal(stored, format) &&
             !(is_raw(stored) && is_raw(format)))
        tf_warning(call, "format", "The volume has another format",
                   "libvirt finds it to be %s, not %s: an image is uploaded as it is. Domains will "
                   "use it as %s.",
                   format, stored, format);
}

static bool read_details(TfCall *call, virStorageVol *volume)
{
    g_autoptr(xmlDoc) document =
        take_description(call, virStorageVolGetXMLDesc(volume, 0), "volume");
    if (!document)
        return false;

    const xmlNode *description = xmlDocGetRootElement(document);
    const int64_t stored = tf_get_int(call->state, "size");
    const int64_t size = xml_number(description, "capacity");
    const int64_t grain = xml_value_is(description, "@type", "block") ? BLOCK_GRAIN : FILE_GRAIN;
    if (stored == 0 || !(rounds_to(stored, size, grain) || has_stylesheet(call->state)))
        tf_set_int(call->state, "size", size);

    read_format(call, xml_value(description, "target/format/@type"));
    if (is_being_imported(call))
        tf_set_string(call->state, "base_volume_id", xml_value(description, "backingStore/path"));
    return true;
}

static bool create_volume(TfCall *call, GError **error)
{
    g_autoptr(virConnect) connection = host_connect(call);
    g_autoptr(virStoragePool) pool =
        connection ? storage_open_pool(call, connection, "pool") : NULL;
    if (!pool)
        return false;

    const char *source = tf_get_nonempty(call->state, "source");
    g_autoptr(virStorageVol) volume = source ? transfer_from_source(call, pool, source, "source")
                                             : create_without_source(call, pool);
    return volume && (!source || storage_refresh(call, pool)) && read_details(call, volume);
}

static bool read_volume(TfCall *call, GError **error)
{
    g_autoptr(virConnect) connection = host_connect(call);
    g_autoptr(virStorageVol) volume = connection ? storage_read(call, connection) : NULL;

    return volume ? read_details(call, volume) : !tf_failed(call);
}

const TfResource volume_resource = {
    .name = "libvirt_volume",
    .doc = "A storage volume: an empty disk, a copy of an image, or an overlay on another volume. "
           "Any change replaces it, and so loses what is on it.",
    .attributes = attributes,
    .legacy = true,
    .validate = validate_volume,
    .plan = plan_volume,
    .create = create_volume,
    .read = read_volume,
    .delete = storage_delete,
    .roll_back = storage_delete,
    .import = import_by_id,
    .import_doc = "The volume's key, as `virsh vol-key` prints it. `source` cannot be read back: "
                  "put it in `ignore_changes`, or the volume is uploaded again.",
};
