/* Deciding on a replacement. */
#include "terraform/providers/libvirt/domain/replacement.h"

#include "terraform/providers/libvirt/domain/disk-block.h"
#include "terraform/providers/libvirt/state-merge.h"
#include "terraform/providers/libvirt/volume/lookup.h"
#include "terraform/providers/libvirt/xml-path.h"

/* An edit that only catches up with the host, as after `virsh domrename`, replaces nothing. */
static void replace_if_new(TfCall *call, const char *attribute, const char *actual)
{
    if (tf_changed(call, attribute) &&
        g_strcmp0(tf_get_string(call->state, attribute), actual) != 0)
        tf_require_replace(call, attribute);
}

/* A new domain would get the disk that the block names, without what the guest has written since.
 */
static void refuse_to_lose(TfCall *call, const xmlNode *disk)
{
    const char *path = xml_value(disk, "source/@file") ?: xml_value(disk, "source/@dev");

    tf_error(call, "disk", "Replacing the domain would roll a disk back",
             "A snapshot or block job has moved %s to %s, and a new domain would get the old "
             "image. Name the new one in the disk's block, or merge it back with "
             "`virsh blockcommit`.",
             xml_value(disk, "target/@dev"), path ?: "another volume");
}

/* A dynamic block whose for_each is not known yet looks like one disk with an unknown source. Where
 * the domain has several disks, it is far more likely to be that than a new system disk. */
static bool may_hide_the_system_disk(const TfCall *call)
{
    return tf_count(call->prior, "disk") > 1 && tf_count(call->config, "disk") == 1 &&
           !tf_is_known(call->config, "disk");
}

/* Whether the volume has vanished from the host. Terraform then makes it anew without any edit, and
 * its id is unknown in the plan, just as when an edit replaces it. In the second case, though, the
 * old volume is still there. */
static bool is_lost(const DomainChange *change, const char *key)
{
    g_autoptr(virStorageVol) volume =
        key ? virStorageVolLookupByKey(change->connection, key) : NULL;

    return key && !volume;
}

/* This does not depend on whether the new id is known. Terraform plans again during the apply,
 * after it has deleted the old volume, and an update must not turn into a replacement then. */
static bool system_volume_is_lost(const TfCall *call, const DomainChange *change)
{
    const TfValue *before = tf_get(call->prior, "disk");

    return is_lost(change,
                   tf_get_nonempty(tf_item(before, NULL, disks_find_system(before)), "volume_id"));
}

/* An id with the same key and another UUID belongs to a file that was imported, or that was made
 * anew after the host lost it. */
void replacement_keep_ignition(TfCall *call, const DomainChange *change)
{
    const char *old_id = tf_get_nonempty(call->prior, "coreos_ignition");
    const char *new_id = tf_get_nonempty(call->state, "coreos_ignition");
    g_autofree char *old_key = old_id ? storage_key_in(old_id) : NULL;
    g_autofree char *new_key = new_id ? storage_key_in(new_id) : NULL;

    if (new_key ? g_strcmp0(old_key, new_key) == 0
                : tf_is_unknown(call->state, "coreos_ignition") && is_lost(change, old_key))
        copy_at(call->state, call->prior, "coreos_ignition");
}

bool replacement_plan(TfCall *call, const DomainChange *change)
{
    const xmlNode *root = xmlDocGetRootElement(change->stored);

    replace_if_new(call, "name", xml_value(root, "name"));
    replace_if_new(call, "arch", xml_value(root, "os/type/@arch"));
    if (change->disks->replaces_system && !may_hide_the_system_disk(call) &&
        !system_volume_is_lost(call, change))
        tf_require_replace(call, "disk");
    if (!tf_will_replace(call))
        return false;
    if (change->disks->moved)
        refuse_to_lose(call, change->disks->moved);
    return true;
}
