/* What the cloud-init, Ignition and Combustion resources share. */
#include "terraform/providers/libvirt/first-boot/first-boot-volume.h"

#include <glib/gstdio.h>

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/resource-import.h"
#include "terraform/providers/libvirt/state-merge.h"
#include "terraform/providers/libvirt/volume/lookup.h"
#include "terraform/providers/libvirt/volume/managed-volume.h"
#include "terraform/providers/libvirt/volume/streams.h"
#include "terraform/providers/libvirt/xml-path.h"

static void set_id(TfCall *call, const char *key, const char *uuid)
{
    g_autofree char *id = g_strconcat(key, ";", uuid, NULL);

    tf_set_string(call->state, "id", id);
}

static bool refuse_size(TfCall *call)
{
    return tf_error(call, NULL, "The contents are too big", "A %s holds at most %d MiB.",
                    call->resource->name, MAX_FIRST_BOOT_MIB);
}

/* First-boot settings often hold secrets, so only QEMU's user may read the volume. libvirt hands a
 * domain's disks over to that user, but not a file that is passed by fw_cfg, as Ignition's is. So
 * the volume belongs to that user from the start. The capabilities name the user as "+UID:+GID". */
static void make_private(xmlNode *volume, const xmlNode *capabilities)
{
    xml_put(volume, "target/permissions/mode", "600");
    XML_FOR_EACH (model, xml_child(capabilities, "host"), "secmodel") {
        const char *label = xml_value(model, "baselabel");

        if (xml_value_is(model, "model", "dac") && label && *label == '+')
            xml_put_number(volume, "target/permissions/owner", g_ascii_strtoll(label, NULL, 10));
    }
}

bool first_boot_volume_create(TfCall *call, GBytes *contents)
{
    if (g_bytes_get_size(contents) > MAX_FIRST_BOOT_BYTES)
        return refuse_size(call);

    g_autoptr(virConnect) connection = provider_host_connect(call);
    g_autoptr(virStoragePool) pool =
        connection ? storage_open_pool(call, connection, "pool") : NULL;
    const xmlNode *capabilities = pool ? provider_host_capabilities(call, connection) : NULL;
    if (!capabilities)
        return false;

    /* No guest writes to this volume, so one that a killed apply has left is deleted and made
     * again. */
    managed_volume_adopt(call, pool, NULL);
    if (tf_failed(call))
        return false;

    g_autoptr(xmlDoc) definition =
        managed_volume_definition(call, "raw", (int64_t)g_bytes_get_size(contents));
    make_private(xmlDocGetRootElement(definition), capabilities);
    g_autoptr(virStorageVol) volume = streams_upload_bytes(call, pool, definition, contents);
    if (!volume)
        return false;

    g_autofree char *uuid = g_uuid_string_random();
    set_id(call, virStorageVolGetKey(volume), uuid);
    return managed_volume_complete(call, volume, uuid);
}

bool first_boot_volume_import(TfCall *call, GError **error)
{
    g_autofree char *key = storage_key_in(call->import_id);

    if (!g_str_equal(key, call->import_id))
        return import_by_id(call, error);

    g_autofree char *uuid = g_uuid_string_random();
    set_id(call, key, uuid);
    return true;
}

GBytes *first_boot_volume_load_content(TfCall *call)
{
    const char *content = tf_get_string(call->state, "content");
    g_autoptr(GError) error = NULL;
    GStatBuf file;
    char *bytes = NULL;
    size_t size = 0;

    if (g_stat(content, &file) < 0 || !S_ISREG(file.st_mode))
        return g_bytes_new(content, strlen(content));
    if (file.st_size > MAX_FIRST_BOOT_BYTES) {
        refuse_size(call);
        return NULL;
    }
    if (!g_file_get_contents(content, &bytes, &size, &error)) {
        report_error(call, "content", "Cannot read the file", error);
        return NULL;
    }
    return g_bytes_new_take(bytes, size);
}

/* An import stores the volume's contents, whereas the configuration may name a file. If that file
 * has the same bytes, no change is planned. */
bool first_boot_volume_plan_content(TfCall *call, GError **error)
{
    const char *stored = tf_get_string(call->prior, "content");
    if (!stored || !tf_get_string(call->state, "content") || !tf_changed(call, "content"))
        return true;

    g_autoptr(GBytes) before = g_bytes_new(stored, strlen(stored));
    g_autoptr(GBytes) after = first_boot_volume_load_content(call);
    if (after && g_bytes_equal(before, after))
        copy_at(call->state, call->prior, "content");
    return after != NULL;
}

GBytes *first_boot_volume_read(TfCall *call)
{
    const char *uuid = strrchr(tf_get_string(call->state, "id") ?: "", ';');
    g_autoptr(virConnect) connection = provider_host_connect(call);
    g_autoptr(virStorageVol) volume =
        connection ? managed_volume_read(call, connection, uuid ? uuid + 1 : "") : NULL;

    return volume && is_being_imported(call) ? streams_download(call, volume) : NULL;
}

bool first_boot_volume_read_content(TfCall *call, GError **error)
{
    g_autoptr(GBytes) contents = first_boot_volume_read(call);
    if (!contents)
        return !tf_failed(call);

    g_autofree char *text = g_strndup(g_bytes_get_data(contents, NULL), g_bytes_get_size(contents));
    tf_set_string(call->state, "content", text ? text : "");
    return true;
}
