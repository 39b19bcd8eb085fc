/* What the cloud-init, Ignition and Combustion resources share. */
#include "terraform/resources/libvirt/seed.h"

#include "terraform/resources/libvirt/transfer.h"

#include <glib/gstdio.h>

static void set_id(TfCall *call, const char *key)
{
    g_autofree char *uuid = g_uuid_string_random();
    g_autofree char *id = g_strconcat(key, ";", uuid, NULL);

    tf_set_string(call->state, "id", id);
}

static bool refuse_size(TfCall *call)
{
    return tf_error(call, NULL, "The contents are too big", "A %s holds at most %d MiB.",
                    call->resource->name, MAX_SETTINGS_MIB);
}

bool seed_create(TfCall *call, GBytes *contents)
{
    if (g_bytes_get_size(contents) > MAX_SETTINGS_BYTES)
        return refuse_size(call);

    g_autoptr(virConnect) connection = host_connect(call);
    g_autoptr(virStoragePool) pool =
        connection ? storage_open_pool(call, connection, "pool") : NULL;
    g_autoptr(virStorageVol) volume = pool ? transfer_from_bytes(call, pool, contents) : NULL;
    if (volume)
        set_id(call, virStorageVolGetKey(volume));
    return volume != NULL;
}

bool seed_import(TfCall *call, GError **error)
{
    g_autofree char *key = storage_key_in(call->import_id);

    if (!g_str_equal(key, call->import_id))
        return import_by_id(call, error);
    set_id(call, key);
    return true;
}

GBytes *seed_load_content(TfCall *call)
{
    const char *content = tf_get_string(call->state, "content");
    g_autoptr(GError) error = NULL;
    GStatBuf file;
    char *bytes = NULL;
    size_t size = 0;

    if (g_stat(content, &file) < 0 || !S_ISREG(file.st_mode))
        return g_bytes_new(content, strlen(content));
    if (file.st_size > MAX_SETTINGS_BYTES) {
        refuse_size(call);
        return NULL;
    }
    if (!g_file_get_contents(content, &bytes, &size, &error)) {
        report_error(call, "content", "Cannot read the file", error);
        return NULL;
    }
    return g_bytes_new_take(bytes, size);
}

/* `content` may be a path, which the volume cannot tell; so only an import looks inside. */
bool seed_read_content(TfCall *call, GError **error)
{
    g_autoptr(virConnect) connection = host_connect(call);
    g_autoptr(virStorageVol) volume = connection ? storage_read(call, connection) : NULL;
    if (!volume || !is_being_imported(call))
        return !tf_failed(call);

    g_autoptr(GBytes) contents = transfer_to_bytes(call, volume);
    if (!contents)
        return false;

    g_autofree char *text = g_strndup(g_bytes_get_data(contents, NULL), g_bytes_get_size(contents));
    tf_set_string(call->state, "content", text ? text : "");
    return true;
}
