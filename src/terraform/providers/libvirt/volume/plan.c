/* Plans a libvirt_volume. */
#include "terraform/providers/libvirt/volume/plan.h"

#include <inttypes.h>

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/state-merge.h"
#include "terraform/providers/libvirt/volume/format.h"
#include "terraform/providers/libvirt/volume/lookup.h"
#include "terraform/providers/libvirt/volume/usage.h"

/* Whether the state comes from an import or from dmacvicar/libvirt. Such a state holds what libvirt
 * reported, and not what the configuration asked for. */
static bool holds_reported_values(const TfValue *prior)
{
    return tf_is_null(prior, "configured_size");
}

static void keep_base(TfCall *call)
{
    copy_at(call->state, call->prior, "base_volume_id");
    copy_at(call->state, call->prior, "base_volume_name");
    copy_at(call->state, call->prior, "base_volume_pool");
}

/* Returns the path of the base volume with that name. This needs only the pool's definition, so it
 * works while the pool is stopped. */
static char *path_in_pool(TfCall *call, virConnect *connection, const char *name)
{
    const char *pool_name =
        tf_get_nonempty(call->state, "base_volume_pool") ?: tf_get_string(call->prior, "pool");
    g_autoptr(virStoragePool) pool = virStoragePoolLookupByName(connection, pool_name);
    if (!pool) {
        report_libvirt(call, "base_volume_name", "find the base volume's pool");
        return NULL;
    }

    g_autofree char *folder = storage_pool_path(call, pool);
    return folder ? g_build_filename(folder, name, NULL) : NULL;
}

/* An import stores an overlay's base as a path. This tells whether the configuration names that
 * same base in another way, which must not replace the volume. */
static bool names_the_same_base(TfCall *call, const char *path)
{
    const char *key = tf_get_nonempty(call->state, "base_volume_id");
    const char *name = tf_get_nonempty(call->state, "base_volume_name");
    g_autofree char *file = g_path_get_basename(path);
    const bool by_name = g_strcmp0(name, file) == 0 && tf_is_known(call->state, "base_volume_pool");
    const bool by_other_key = key && !g_path_is_absolute(key) && g_path_is_absolute(path);
    g_autoptr(virConnect) connection = by_name || by_other_key ? provider_host_connect(call) : NULL;
    if (!connection)
        return false;

    g_autoptr(virStorageVol) base =
        by_name ? NULL : storage_find_volume(call, connection, key, "base_volume_id");
    g_autofree char *configured =
        by_name ? path_in_pool(call, connection, name) : (base ? virStorageVolGetPath(base) : NULL);
    if (base && !configured)
        report_libvirt(call, "base_volume_id", "find the base volume's path");
    return g_strcmp0(configured, path) == 0;
}

static void plan_base(TfCall *call)
{
    const char *path = tf_get_nonempty(call->prior, "base_volume_id");
    const bool has_base = !tf_is_empty(call->state, "base_volume_id") ||
                          !tf_is_empty(call->state, "base_volume_name");

    /* A block job may have merged an imported volume with its base, or given it one. */
    if ((tf_get_bool(call->prior, "imported") && (!path || !has_base)) ||
        (path && tf_changed(call, "base_volume_id") && names_the_same_base(call, path)))
        keep_base(call);
}

/* Whether the volume is really raw, though the state has the format of an image header that its
 * guest wrote. That is so if the file has the configured size, or if a domain uses it as raw. The
 * volume is then recorded as raw, and *length is its true size. */
static bool recognise_raw(TfCall *call, int64_t *length)
{
    g_autoptr(virConnect) connection = provider_host_connect(call);
    g_autoptr(virStorageVol) volume =
        connection ? storage_find_volume(call, connection, tf_get_string(call->prior, "id"), NULL)
                   : NULL;
    g_autofree char *format = volume ? volume_format(call, volume) : NULL;
    g_autoptr(xmlDoc) document = format ? storage_describe(call, volume) : NULL;
    if (!document)
        return false;

    *length = volume_format_size(xmlDocGetRootElement(document), "raw");
    if (volume_format_is_raw(format))
        return true;
    return (volume_size_rounds_to(tf_get_int(call->config, "size"), *length, FILE_SIZE_UNIT) ||
            volume_is_used_as_raw(call, volume, NULL)) &&
           volume_format_record_raw(call, volume);
}

static void plan_format(TfCall *call)
{
    const char *format = tf_get_string(call->state, "format");
    int64_t length = 0;

    if (!format || !tf_changed(call, "format") || !holds_reported_values(call->prior))
        return;
    if (volume_format_is_raw(format) && recognise_raw(call, &length)) {
        copy_at(call->state, call->prior, "format");
        if (tf_is_known(call->state, "size") && tf_get_int(call->state, "size") <= length)
            copy_at(call->state, call->prior, "size");
        keep_base(call);
    } else if (tf_get_nonempty(call->state, "source")) {
        /* An image is uploaded as it is, so a replacement would have the same format again. */
        copy_at(call->state, call->prior, "format");
    } else if (tf_get_bool(call->prior, "imported") && !tf_failed(call)) {
        tf_error(
            call, "format", "The imported volume has another format",
            "libvirt finds it to be %s. Say that, or leave `format` out. If it is raw, with an "
            "image at its start, set `size` to the length of its file. To erase it instead, "
            "run `terraform taint` on it.",
            tf_get_string(call->prior, "format"));
    }
}

/* An import cannot tell where a volume came from. So the first `source` after it is only stored,
 * and replaces nothing. */
static void plan_source(TfCall *call)
{
    if (tf_changed(call, "source") &&
        (!tf_get_bool(call->prior, "imported") || tf_get_nonempty(call->prior, "source")))
        tf_require_replace(call, "source");
}

bool volume_would_shrink(const TfCall *call)
{
    const int64_t wanted = tf_get_int(call->state, "size");

    return wanted > 0 && tf_changed(call, "size") && wanted < tf_get_int(call->prior, "size") &&
           wanted < tf_get_int(call->prior, "configured_size");
}

static void plan_size(TfCall *call)
{
    const int64_t present = tf_get_int(call->prior, "size");

    if (!tf_changed(call, "size") || tf_will_replace(call))
        return;
    if (tf_is_unknown(call->state, "size") || tf_get_int(call->state, "size") > present) {
        if (!holds_reported_values(call->prior))
            tf_set_unknown(call->state, "configured_size");
    } else if (volume_would_shrink(call)) {
        /* An error here would also stop a destroy and a -replace, which begin with this plan. */
        tf_warning(call, "size", "A volume cannot shrink",
                   "It has %" PRId64 " bytes, so an update in place will fail.", present);
    } else {
        tf_warning(call, "size", "The volume is bigger than configured",
                   "It has %" PRId64 " bytes, and keeps them: a volume never shrinks.", present);
        copy_at(call->state, call->prior, "size");
    }
}

bool volume_plan(TfCall *call, GError **error)
{
    if (!call->prior) {
        tf_set_bool(call->state, "imported", false);
        return true;
    }
    plan_format(call);
    plan_base(call);
    plan_source(call);
    plan_size(call);
    return !tf_failed(call);
}
