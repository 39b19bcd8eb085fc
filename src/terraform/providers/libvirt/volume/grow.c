/* Growing a volume in place. */
#include "terraform/providers/libvirt/volume/grow.h"

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/volume/format.h"
#include "terraform/providers/libvirt/volume/lookup.h"
#include "terraform/providers/libvirt/volume/streams.h"
#include "terraform/providers/libvirt/volume/usage.h"
#include "terraform/providers/libvirt/xml-path.h"

static bool check_not_overlaid(TfCall *call, const VolumeUsage *usage)
{
    for (guint i = 0; i < usage->uses->len; i++) {
        const VolumeUse *use = &g_array_index(usage->uses, VolumeUse, i);

        if (use->is_backing_store)
            return tf_error(call, "size", "The volume cannot grow now",
                            "The disk %s of the domain %s is a snapshot or an overlay on it, so "
                            "the guest would not see the space. Merge the snapshot first, with "
                            "`virsh blockcommit`, or take the change back.",
                            xml_value(use->disk, "target/@dev"),
                            virDomainGetName(use->domain->domain));
    }
    return true;
}

/* A running QEMU locks its images, so it has to resize them itself. Sets *grown if one did. */
static bool grow_in_guests(TfCall *call, const VolumeUsage *usage, int64_t size, bool *grown)
{
    for (guint i = 0; i < usage->uses->len; i++) {
        const VolumeUse *use = &g_array_index(usage->uses, VolumeUse, i);
        const char *name = virDomainGetName(use->domain->domain);
        if (!use->domain->running)
            continue;

        if (virDomainBlockResize(use->domain->domain, xml_value(use->disk, "target/@dev"), size,
                                 VIR_DOMAIN_BLOCK_RESIZE_BYTES) == 0)
            *grown = true;
        else if (!last_error_is(VIR_ERR_OPERATION_INVALID))
            return report_libvirt(call, "size", "grow the disk of the domain %s", name);
    }
    return true;
}

static bool resize(TfCall *call, virStorageVol *volume, int64_t size)
{
    if (virStorageVolResize(volume, size, 0) == 0)
        return true;
    if (last_error_is(VIR_ERR_NO_SUPPORT))
        return tf_error(call, "size", "Cannot grow the volume",
                        "libvirt cannot grow volumes in this kind of pool. Grow it on the host, "
                        "such as with lvextend, and apply again.");
    return report_libvirt(call, "size", "grow the volume");
}

bool volume_grow(TfCall *call, virStorageVol *volume, int64_t size)
{
    g_autofree char *format = volume_format(call, volume);
    g_autoptr(xmlDoc) document = format ? storage_describe(call, volume) : NULL;
    const xmlNode *description = xmlDocGetRootElement(document);
    if (!description)
        return false;
    if (volume_format_size(description, format) >= size)
        return true;

    const int64_t rounded = (size + FILE_SIZE_UNIT - 1) / FILE_SIZE_UNIT * FILE_SIZE_UNIT;
    g_auto(VolumeUsage) usage = { 0 };
    bool grown = false;
    if (!volume_usage_find(call, volume, &usage) || !check_not_overlaid(call, &usage))
        return false;
    if (xml_attribute_is(description, "type", "block"))
        return resize(call, volume, rounded) && grow_in_guests(call, &usage, rounded, &grown);
    if (!grow_in_guests(call, &usage, rounded, &grown))
        return false;
    if (!volume_format_is_raw(format))
        return grown || resize(call, volume, rounded);

    /* libvirt would resize a raw file as the format that it guesses, which the guest controls. So
     * the file is extended by a write instead. */
    if (!grown &&
        !(xml_attribute_is(description, "type", "file") ? streams_extend(call, volume, rounded)
                                                        : resize(call, volume, rounded)))
        return false;
    return volume_format_record_raw(call, volume);
}
