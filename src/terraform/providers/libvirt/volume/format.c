/* Telling raw volumes from images. */
#include "terraform/providers/libvirt/volume/format.h"

#include "terraform/providers/libvirt/host-record.h"
#include "terraform/providers/libvirt/volume/lookup.h"
#include "terraform/providers/libvirt/xml-path.h"

/* The record's number is the file's length, which a guest cannot change. If the file has another
 * length now, then somebody has put a new file in its place, and the record does not count. */
#define RECORD_KIND "raw volume"

bool volume_format_is_raw(const char *format)
{
    return g_strcmp0(format, "raw") == 0 || g_strcmp0(format, "iso") == 0;
}

int64_t volume_format_size(const xmlNode *description, const char *format)
{
    const bool by_length = volume_format_is_raw(format) && xml_child(description, "physical");

    return xml_number(description, by_length ? "physical" : "capacity");
}

bool volume_size_rounds_to(int64_t asked, int64_t got, int64_t unit)
{
    return asked > 0 && asked <= got && got - asked < unit && got % 512 == 0;
}

static bool is_block_device(const xmlNode *description)
{
    return xml_attribute_is(description, "type", "block");
}

static bool is_recorded(TfCall *call, virStorageVol *volume, const xmlNode *description)
{
    g_autoptr(HostRecord) record = host_record_read(call, virStorageVolGetConnect(volume),
                                                    RECORD_KIND, virStorageVolGetKey(volume));

    return record && record->number == volume_format_size(description, "raw");
}

static bool write_record(TfCall *call, virStorageVol *volume, const xmlNode *description)
{
    return host_record_write(call, virStorageVolGetConnect(volume), RECORD_KIND,
                             virStorageVolGetKey(volume), "",
                             volume_format_size(description, "raw"));
}

char *volume_format(TfCall *call, virStorageVol *volume)
{
    static const char *const image_formats[] = {
        "qcow2", "qcow", "qed", "vmdk", "vdi", "vpc", NULL
    };
    g_autoptr(xmlDoc) document = storage_describe(call, volume);
    const xmlNode *description = xmlDocGetRootElement(document);
    const char *guess = xml_value(description, "target/format/@type");

    if (!description)
        return NULL;
    if (!guess || is_block_device(description) || is_recorded(call, volume, description))
        return g_strdup("raw");
    if (tf_failed(call))
        return NULL;
    if (g_strv_contains(image_formats, guess))
        return g_strdup(guess);
    return write_record(call, volume, description) ? g_strdup("raw") : NULL;
}

bool volume_format_record_raw(TfCall *call, virStorageVol *volume)
{
    g_autoptr(xmlDoc) document = storage_describe(call, volume);
    const xmlNode *description = xmlDocGetRootElement(document);

    if (!description)
        return false;
    if (is_block_device(description) || is_recorded(call, volume, description))
        return true;
    if (tf_failed(call) || !write_record(call, volume, description))
        return false;
    if (!is_recorded(call, volume, description))
        tf_warning(call, NULL, "The volume cannot be recorded as raw",
                   "That needs libvirt's secret driver (virtsecretd), and the right to use it. "
                   "Until then, a guest can make a new domain take this volume for a qcow2 image.");
    return !tf_failed(call);
}

bool volume_format_forget(TfCall *call, virConnect *connection, const char *key)
{
    return host_record_remove(call, connection, RECORD_KIND, key);
}
