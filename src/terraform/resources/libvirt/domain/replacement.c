/* Deciding on a replacement. */
#include "terraform/resources/libvirt/domain/replacement.h"

#include "terraform/resources/libvirt/xml-path.h"

/* An edit that follows what somebody has done on the host, such as a renaming, replaces nothing. */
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

bool replacement_plan(TfCall *call, const DomainChange *change)
{
    const xmlNode *root = xmlDocGetRootElement(change->stored);

    replace_if_new(call, "name", xml_value(root, "name"));
    replace_if_new(call, "arch", xml_value(root, "os/type/@arch"));
    if (change->disks->replaces_system && !may_hide_the_system_disk(call))
        tf_require_replace(call, "disk");
    if (!tf_will_replace(call))
        return false;
    if (change->disks->moved)
        refuse_to_lose(call, change->disks->moved);
    return true;
}
