/* Deciding on a replacement. */
#include "terraform/providers/libvirt/domain/replacement.h"

#include "terraform/providers/libvirt/domain/device-map.h"
#include "terraform/providers/libvirt/domain/disk-block.h"
#include "terraform/providers/libvirt/domain/disk-match.h"
#include "terraform/providers/libvirt/domain/lookup.h"
#include "terraform/providers/libvirt/domain/pending.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/state-merge.h"
#include "terraform/providers/libvirt/stylesheet.h"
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
 * This returns the text that says so. */
static char *explain_moved_disk(const xmlNode *disk)
{
    const char *path = xml_value(disk, "source/@file") ?: xml_value(disk, "source/@dev");

    return g_strdup_printf("A snapshot or block job has moved %s to %s, and a new domain would get "
                           "the old image. Name the new one in the disk's block, or merge it back "
                           "with `virsh blockcommit`.",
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
    /* tf_refuse_apply() would come too late for a new name with create_before_destroy, where the
     * new domain starts before the old one is deleted. */
    if (change->disks->moved) {
        g_autofree char *text = explain_moved_disk(change->disks->moved);

        tf_error(call, "disk", "Replacing the domain would roll a disk back",
                 "%s To destroy the domain instead, undo the edit or add -refresh=false.", text);
    }
    return true;
}

static bool has_other_source(virConnect *connection, const xmlNode *disk, const TfValue *block)
{
    if (!xml_attribute_is(disk, "device", "disk"))
        return false;

    g_autoptr(TfValue) seen = disk_from_node(connection, disk);
    g_autofree char *source = disk_source(seen);

    return source && !disk_same_source(seen, block);
}

/* Returns the <disk> that used to have the source of one of the configured blocks, or NULL. */
static const xmlNode *find_moved_disk(const TfCall *call, const DomainChange *change)
{
    const xmlNode *stored = xmlDocGetRootElement(change->stored);
    /* While an update is pending, the live definition may just be out of date. */
    const xmlNode *live =
        pending_is_empty(change->pending) ? xmlDocGetRootElement(change->live) : NULL;
    const TfValue *blocks = tf_get(call->config, "disk");
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();

    g_ptr_array_set_size(nodes, (int)tf_count(blocks, NULL));
    disks_match_sources(change->connection, stored, call->config, blocks, nodes);
    for (guint i = 0; i < nodes->len; i++) {
        const TfValue *block = tf_item(blocks, NULL, i);
        g_autofree char *source = disk_source(block);
        const xmlNode *disk = nodes->pdata[i];

        /* A block copy leaves no trace of the old path, so only the device map finds its disk. But
         * with a stylesheet, another path may be the stylesheet's doing. */
        if (!disk && !has_stylesheet(call->config))
            disk = domain_find_disk(stored, device_map_target_of(stored, source));
        if (has_other_source(change->connection, disk, block))
            return disk;
        disk = domain_find_disk(live, xml_value(disk, "target/@dev"));
        if (has_other_source(change->connection, disk, block))
            return disk;
    }
    return NULL;
}

bool replacement_check_new_domain(TfCall *call)
{
    const char *name = tf_get_nonempty(call->config, "name");

    /* Terraform has refreshed any domain that it is about to replace. So if the host has not been
     * reached yet, nothing is replaced, and the plan must work even if the host does not exist. */
    if (!name || tf_count(call->config, "disk") == 0 || !provider_host_was_reached(call))
        return true;

    g_autoptr(virConnect) connection = provider_host_connect(call);
    g_autoptr(virDomain) domain = connection ? virDomainLookupByName(connection, name) : NULL;
    g_autoptr(DomainChange) change = domain ? change_new(call, domain) : NULL;
    const xmlNode *moved = change ? find_moved_disk(call, change) : NULL;

    if (moved) {
        g_autofree char *text = explain_moved_disk(moved);

        tf_refuse_apply(call, "disk", text);
    }
    return !tf_failed(call);
}
