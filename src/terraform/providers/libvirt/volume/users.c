/* Finding a volume among the domains' disks, and growing it. */
#include "terraform/providers/libvirt/volume/users.h"

#include "terraform/providers/libvirt/all-domains.h"
#include "terraform/providers/libvirt/volume/format.h"
#include "terraform/providers/libvirt/volume/streams.h"
#include "terraform/providers/libvirt/xml-path.h"

typedef struct {
    const ListedDomain *domain;
    const xmlNode *disk;
    bool is_backing_store; /* the disk is an overlay on the volume */
} Use;

typedef struct {
    GPtrArray *domains;
    GArray *uses; /* of Use */
} Users;

static void users_clear(Users *users)
{
    g_clear_pointer(&users->domains, g_ptr_array_unref);
    g_clear_pointer(&users->uses, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Users, users_clear)

static bool names_volume(const xmlNode *source, const char *pool, const char *name,
                         const char *path)
{
    return xml_attribute_is(source, "file", path) || xml_attribute_is(source, "dev", path) ||
           (xml_attribute_is(source, "pool", pool) && xml_attribute_is(source, "volume", name));
}

static bool find_users(TfCall *call, virStorageVol *volume, Users *users)
{
    g_autoptr(virStoragePool) pool = virStoragePoolLookupByVolume(volume);
    g_autofree char *path = pool ? virStorageVolGetPath(volume) : NULL;
    if (!path)
        return report_libvirt(call, NULL, "find the volume's path");

    users->domains = all_domains_list(call, virStorageVolGetConnect(volume), 0);
    users->uses = g_array_new(false, false, sizeof(Use));
    for (guint i = 0; users->domains && i < users->domains->len; i++) {
        const ListedDomain *domain = users->domains->pdata[i];

        XML_FOR_EACH (disk, domain->devices, "disk") {
            for (const xmlNode *layer = disk; layer; layer = xml_child(layer, "backingStore")) {
                const Use use = { domain, disk, layer != disk };

                if (names_volume(xml_child(layer, "source"), virStoragePoolGetName(pool),
                                 virStorageVolGetName(volume), path))
                    g_array_append_val(users->uses, use);
            }
        }
    }
    return users->domains != NULL;
}

bool volume_is_used_as_raw(TfCall *call, virStorageVol *volume)
{
    g_auto(Users) users = { 0 };
    if (!find_users(call, volume, &users))
        return false;

    for (guint i = 0; i < users.uses->len; i++) {
        const Use *use = &g_array_index(users.uses, Use, i);

        if (!use->is_backing_store && !xml_child(use->disk, "readonly") &&
            xml_value_is(use->disk, "driver/@type", "raw"))
            return true;
    }
    return false;
}

static bool check_not_overlaid(TfCall *call, const Users *users)
{
    for (guint i = 0; i < users->uses->len; i++) {
        const Use *use = &g_array_index(users->uses, Use, i);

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

/* A running QEMU locks its images, so it has to do the work itself. */
static bool grow_in_guests(TfCall *call, const Users *users, int64_t size, bool *grown)
{
    for (guint i = 0; i < users->uses->len; i++) {
        const Use *use = &g_array_index(users->uses, Use, i);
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

    const int64_t rounded = (size + FILE_SIZE_GRAIN - 1) / FILE_SIZE_GRAIN * FILE_SIZE_GRAIN;
    g_auto(Users) users = { 0 };
    bool grown = false;
    if (!find_users(call, volume, &users) || !check_not_overlaid(call, &users))
        return false;
    if (xml_attribute_is(description, "type", "block"))
        return resize(call, volume, rounded) && grow_in_guests(call, &users, rounded, &grown);
    if (!grow_in_guests(call, &users, rounded, &grown))
        return false;
    if (!volume_format_is_raw(format))
        return grown || resize(call, volume, rounded);

    /* libvirt would resize a raw file as whatever its guest has made it look like. */
    if (!grown &&
        !(xml_attribute_is(description, "type", "file") ? transfer_extend(call, volume, rounded)
                                                        : resize(call, volume, rounded)))
        return false;
    return volume_format_record_raw(call, volume);
}
