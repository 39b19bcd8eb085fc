/* libvirt_volume: an empty disk, a copy of an image, or an overlay on another volume. */
#include <inttypes.h>

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/resource-import.h"
#include "terraform/providers/libvirt/resources.h"
#include "terraform/providers/libvirt/stylesheet.h"
#include "terraform/providers/libvirt/volume/format.h"
#include "terraform/providers/libvirt/volume/grow.h"
#include "terraform/providers/libvirt/volume/lookup.h"
#include "terraform/providers/libvirt/volume/managed-volume.h"
#include "terraform/providers/libvirt/volume/plan.h"
#include "terraform/providers/libvirt/volume/streams.h"
#include "terraform/providers/libvirt/volume/usage.h"
#include "terraform/providers/libvirt/xml-path.h"

static bool equivalent_size(const TfValue *stored, const TfValue *other)
{
    const int64_t asked = tf_get_int(other, NULL);

    return asked == 0 || volume_size_rounds_to(asked, tf_get_int(stored, NULL), FILE_SIZE_UNIT);
}

static bool equivalent_format(const TfValue *stored, const TfValue *other)
{
    return volume_format_is_raw(tf_get_string(stored, NULL)) &&
           volume_format_is_raw(tf_get_string(other, NULL));
}

static const TfAttribute attributes[] = {
    ID_ATTRIBUTE("The volume's key; in a `dir` pool, its path."),
    VOLUME_NAME_ATTRIBUTE,
    VOLUME_POOL_ATTRIBUTE,
    { "source", &tf_string, TF_OPTIONAL,
      .doc = "An image to upload as it is. This is a path on the machine that runs Terraform, or a "
             "`file`, `http` or `https` URL. A change replaces the volume, but an imported volume "
             "takes its first `source` without a new upload." },
    { "size", &tf_int, TF_OPTIONAL | TF_COMPUTED, .equivalent = equivalent_size,
      .doc = "The size that the guest sees, in bytes. By default it is that of the source or the "
             "base. Raise it, and the volume grows in place, even while its VM runs; the guest "
             "then has to grow its own partition. If you lower it, the apply fails, and only "
             "`-replace` makes a smaller, empty volume. A volume that somebody has grown on the "
             "host keeps its size, with a warning." },
    { "format", &tf_string, TF_OPTIONAL | TF_COMPUTED | TF_REPLACES,
      .equivalent = equivalent_format,
      .doc = "The format, such as `raw`. By default it is the source's, or else `qcow2`." },
    { "base_volume_id", &tf_string, TF_OPTIONAL | TF_REPLACES,
      .doc = "Makes this an overlay on the volume with that key." },
    { "base_volume_name", &tf_string, TF_OPTIONAL | TF_REPLACES,
      .doc = "Makes this an overlay on the volume with that name." },
    { "base_volume_pool", &tf_string, TF_OPTIONAL | TF_REPLACES,
      .doc = "The pool of `base_volume_name`, if that is not this volume's pool." },
    STYLESHEET_BLOCK,
    { "configured_size", &tf_int, TF_COMPUTED,
      .doc = "The size that was last asked for, if this provider created the volume. Somebody may "
             "have grown it since." },
    { "imported", &tf_bool, TF_COMPUTED, .doc = "Whether it was imported." },
    { 0 },
};

/* Modules pass "" and 0 for what they leave out, so two attributes conflict only if both have other
 * values. */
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

    refuse_both(call, "source", "base_volume_id", overlay);
    refuse_both(call, "source", "base_volume_name", overlay);
    refuse_both(call, "base_volume_id", "base_volume_name", "Keep one of them.");
    if (tf_get_int(call->config, "size") < 0)
        tf_error(call, "size", "Invalid size", "A size cannot be negative.");
    return !tf_failed(call);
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
    g_autofree char *format = base ? volume_format(call, base) : NULL;
    g_autoptr(xmlDoc) document = format ? storage_describe(call, base) : NULL;
    if (!document)
        return false;

    const xmlNode *description = xmlDocGetRootElement(document);
    const int64_t base_size = volume_format_size(description, format);
    const int64_t size = tf_get_int(call->state, "size");
    if (size > 0 && size < base_size)
        return tf_error(call, "size", "The overlay is too small",
                        "Its base has %" PRId64 " bytes, and it must have at least as many.",
                        base_size);

    xml_put_number(volume, "capacity", MAX(size, base_size));
    xml_put(volume, "backingStore/path", xml_value(description, "target/path"));
    xml_put(volume, "backingStore/format/@type", format);
    return true;
}

static virStorageVol *create_without_source(TfCall *call, virStoragePool *pool, const char *origin)
{
    const char *format = tf_get_nonempty(call->state, "format");
    const int64_t size = tf_get_int(call->state, "size");
    const bool is_overlay = tf_get_nonempty(call->state, "base_volume_id") ||
                            tf_get_nonempty(call->state, "base_volume_name");
    g_autoptr(xmlDoc) definition =
        managed_volume_definition(call, format ? format : "qcow2", MAX(size, 1));

    if (is_overlay &&
        !add_base(call, virStoragePoolGetConnect(pool), xmlDocGetRootElement(definition)))
        return NULL;
    return managed_volume_create(call, pool, definition, origin);
}

/* Returns a digest of the attributes that decide the volume's first contents. See
 * managed-volume.h. */
static char *origin_of(const TfValue *volume)
{
    static const char *const paths[] = { "source", "base_volume_id", "base_volume_name",
                                         "base_volume_pool", "xml.0.xslt" };
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);

    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        const char *text = tf_get_string(volume, paths[i]) ?: "";
        g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
    }
    return g_strdup(g_checksum_get_string(digest));
}

/* Returns the format in which domains get the volume. If the state says that it is raw, that
 * overrules libvirt's guess, and is recorded on the host. */
static char *determine_format(TfCall *call, virStorageVol *volume)
{
    const bool is_raw = volume_format_is_raw(tf_get_string(call->state, "format")) ||
                        (is_being_imported(call) && volume_is_used_as_raw(call, volume, NULL));

    /* A stylesheet may have chosen another format than the state has. That format was determined
     * when this provider created the volume. */
    const bool uses_stylesheet =
        has_stylesheet(call->state) && !tf_is_null(call->state, "configured_size");

    if (!is_raw || uses_stylesheet)
        return tf_failed(call) ? NULL : volume_format(call, volume);
    return volume_format_record_raw(call, volume) ? g_strdup("raw") : NULL;
}

static void read_format(TfCall *call, const xmlNode *description, const char *format)
{
    const char *stored = tf_get_nonempty(call->state, "format");
    const char *guess = xml_value(description, "target/format/@type");
    const bool is_raw = volume_format_is_raw(format);
    const bool guess_holds = guess && (!is_raw || volume_format_is_raw(guess));

    if (!stored)
        tf_set_string(call->state, "format", guess_holds ? guess : format);
    else if (!call->prior && guess && !g_str_equal(stored, guess) &&
             !(volume_format_is_raw(stored) && volume_format_is_raw(guess)))
        tf_warning(call, "format", "The volume has another format",
                   "libvirt finds it to be %s, not %s: an image is uploaded as it is. Domains will "
                   "use it as %s.",
                   guess, stored, format);
}

static bool read_details(TfCall *call, virStorageVol *volume)
{
    g_autofree char *format = determine_format(call, volume);
    g_autoptr(xmlDoc) document = format ? storage_describe(call, volume) : NULL;
    if (!document)
        return false;

    const xmlNode *description = xmlDocGetRootElement(document);
    const int64_t stored = tf_get_int(call->state, "size");
    const int64_t size = volume_format_size(description, format);
    const int64_t unit =
        xml_value_is(description, "@type", "block") ? BLOCK_SIZE_UNIT : FILE_SIZE_UNIT;
    if (stored == 0 || !(volume_size_rounds_to(stored, size, unit) || has_stylesheet(call->state)))
        tf_set_int(call->state, "size", size);

    read_format(call, description, format);
    if (is_being_imported(call)) {
        tf_set_bool(call->state, "imported", true);
        if (!volume_format_is_raw(format))
            tf_set_string(call->state, "base_volume_id",
                          xml_value(description, "backingStore/path"));
    }
    return true;
}

/* Brings a volume that exists to the planned size, and reads the rest of the state from it. */
static bool grow_and_read(TfCall *call, virStorageVol *volume, bool may_be_short)
{
    const int64_t size = tf_get_int(call->state, "size");

    if ((may_be_short && !volume_grow(call, volume, size)) || !read_details(call, volume))
        return false;
    if (!call->prior || !tf_is_null(call->prior, "configured_size"))
        tf_set_int(call->state, "configured_size",
                   size > 0 ? size : tf_get_int(call->state, "size"));
    return true;
}

static virStorageVol *create_from_source(TfCall *call, virStoragePool *pool, const char *origin)
{
    g_autoptr(virStorageVol) volume =
        streams_upload_source(call, pool, tf_get_string(call->state, "source"), "source");

    /* No guest has had the volume yet, so this is when libvirt's guess at its format is sound. */
    g_autofree char *format =
        volume && storage_refresh(call, pool) ? determine_format(call, volume) : NULL;
    return format && managed_volume_complete(call, volume, origin) ? g_steal_pointer(&volume)
                                                                   : NULL;
}

/* Refuses to adopt a volume of another format. The origin cannot include the format, because the
 * state may have one that the configuration leaves out. */
static bool check_adopted_format(TfCall *call, virStorageVol *volume)
{
    const char *wanted = tf_get_nonempty(call->state, "format");
    if (!wanted || tf_get_nonempty(call->state, "source") || has_stylesheet(call->state))
        return true;

    g_autofree char *format = volume_format(call, volume);
    if (format && (g_str_equal(format, wanted) || g_str_equal(format, "raw")))
        return true;
    tf_gone(call);
    return format && report_name_taken(call, "volume", virStorageVolGetName(volume),
                                       virStorageVolGetKey(volume));
}

static bool create_volume(TfCall *call, GError **error)
{
    g_autoptr(virConnect) connection = provider_host_connect(call);
    g_autoptr(virStoragePool) pool =
        connection ? storage_open_pool(call, connection, "pool") : NULL;
    if (!pool)
        return false;

    g_autofree char *origin = origin_of(call->state);
    g_autoptr(virStorageVol) volume = managed_volume_adopt(call, pool, origin);
    if (volume)
        return check_adopted_format(call, volume) &&
               grow_and_read(call, volume, !has_stylesheet(call->state));
    if (tf_failed(call))
        return false;

    const bool uploads = tf_get_nonempty(call->state, "source");
    volume = uploads ? create_from_source(call, pool, origin)
                     : create_without_source(call, pool, origin);
    return volume && grow_and_read(call, volume, uploads);
}

static bool read_volume(TfCall *call, GError **error)
{
    g_autofree char *origin = origin_of(call->state);
    g_autoptr(virConnect) connection = provider_host_connect(call);
    g_autoptr(virStorageVol) volume =
        connection ? managed_volume_read(call, connection, origin) : NULL;

    return volume ? read_details(call, volume) : !tf_failed(call);
}

static bool update_volume(TfCall *call, GError **error)
{
    if (!tf_is_unknown(call->state, "configured_size") && !tf_changed(call, "size"))
        return true;
    if (volume_would_shrink(call))
        return tf_error(call, "size", "A volume cannot shrink",
                        "It has %" PRId64 " bytes, and cutting it short would lose what is at its "
                        "end. To erase it and start with a smaller one, apply with -replace.",
                        tf_get_int(call->prior, "size"));

    g_autoptr(virConnect) connection = provider_host_connect(call);
    g_autoptr(virStorageVol) volume =
        connection ? storage_find_volume(call, connection, tf_get_string(call->state, "id"), NULL)
                   : NULL;
    return volume && grow_and_read(call, volume, true);
}

const TfResource volume_resource = {
    .name = "libvirt_volume",
    .doc = "A storage volume: an empty disk, a copy of an image, or an overlay on another volume. "
           "It grows in place. Any other change replaces it, and so loses what is on it.\n\n"
           "A volume cannot grow while an external snapshot lies on top of it. libvirt cannot grow "
           "a logical volume, so run `lvextend`, and apply again.\n\n"
           "A domain gets a volume in the format that it was made in. libvirt guesses the format "
           "from a file's first bytes, which a guest can write in a raw volume, so the provider "
           "records each raw volume when it first sees it. If a guest that you do not trust has "
           "used a raw volume before that, import it with `format = \"raw\"` and its `size`.",
    .attributes = attributes,
    .like_sdkv2 = true,
    .validate = validate_volume,
    .plan = volume_plan,
    .create = create_volume,
    .read = read_volume,
    .update = update_volume,
    .delete = managed_volume_delete,
    .roll_back = managed_volume_delete,
    .import = import_by_id,
    .import_doc = "The volume's key, as `virsh vol-key` prints it. A stylesheet cannot be read "
                  "back: put `xml` in `ignore_changes`, or the volume is replaced.",
};
