/* Working out a domain's new definition from its old and its new configuration. */
#include "terraform/providers/libvirt/domain/change.h"

#include "terraform/providers/libvirt/domain/deleted-volumes.h"
#include "terraform/providers/libvirt/domain/disk-block.h"
#include "terraform/providers/libvirt/domain/disk-match.h"
#include "terraform/providers/libvirt/domain/disks.h"
#include "terraform/providers/libvirt/domain/live-change.h"
#include "terraform/providers/libvirt/domain/lookup.h"
#include "terraform/providers/libvirt/domain/merge.h"
#include "terraform/providers/libvirt/domain/nics.h"
#include "terraform/providers/libvirt/domain/schema.h"
#include "terraform/providers/libvirt/state-merge.h"
#include "terraform/providers/libvirt/stylesheet.h"
#include "terraform/providers/libvirt/xml-path.h"

static void take_live_source(xmlNode *stored, const xmlNode *live)
{
    xmlNode *source = xmlDocCopyNode(xml_child(live, "source"), stored->doc, 1);

    xmlUnsetProp(source, BAD_CAST "index");
    xmlFreeNode(xmlReplaceNode(xml_child(stored, "source"), source));
    xml_remove(xml_child(stored, "backingStore"));
    xml_put(stored, "@type", xml_attribute(live, "type"));
    xml_put(stored, "driver/@type", xml_value(live, "driver/@type"));
}

/* A quick comparison of the two definitions, which spares most plans the look-ups of volumes. */
static bool all_disks_look_the_same(const DomainChange *change)
{
    static const char *const paths[] = { "source/@file", "source/@dev", "source/@pool",
                                         "source/@volume", "source/@name" };

    XML_FOR_EACH (stored, xml_find(xmlDocGetRootElement(change->stored), "devices"), "disk") {
        const xmlNode *live =
            domain_find_disk(xmlDocGetRootElement(change->live), xml_value(stored, "target/@dev"));

        for (size_t i = 0; live && i < G_N_ELEMENTS(paths); i++) {
            if (!xml_value_is(stored, paths[i], xml_value(live, paths[i])))
                return false;
        }
    }
    return true;
}

/* A block job may move a disk to another file in the live definition alone. After a restart the
 * guest would be back on the stale image, so the new path is copied to the stored definition. This
 * is skipped while an update is pending, since the two definitions then differ for other
 * reasons. */
static void follow_block_jobs(TfCall *call, DomainChange *change)
{
    if (!change->live || !pending_is_empty(change->pending) || all_disks_look_the_same(change))
        return;

    g_autoptr(GPtrArray) nodes =
        disks_match_state(change->connection, xmlDocGetRootElement(change->stored), call->prior);
    for (guint i = 0; i < nodes->len; i++) {
        xmlNode *stored = nodes->pdata[i];
        const xmlNode *live =
            domain_find_disk(xmlDocGetRootElement(change->live), xml_value(stored, "target/@dev"));
        if (!xml_attribute_is(live, "device", "disk") || !xml_child(stored, "source"))
            continue;

        g_autoptr(TfValue) next = disk_from_node(change->connection, stored);
        g_autoptr(TfValue) now = disk_from_node(change->connection, live);
        g_autofree char *source = disk_source(now);
        if (source && !disk_same_source(now, next)) {
            take_live_source(stored, live);
            change->must_define = true;
        }
    }
}

DomainChange *change_new(TfCall *call, virDomain *domain)
{
    g_autoptr(DomainChange) change = g_new0(DomainChange, 1);

    change->connection = virDomainGetConnect(domain);
    change->must_define = virDomainIsPersistent(domain) == 0;
    change->stored = domain_describe(call, domain);
    change->live = change->stored ? domain_describe_live(call, domain) : NULL;
    change->pending = pending_read(xmlDocGetRootElement(change->live));
    follow_block_jobs(call, change);
    return tf_failed(call) ? NULL : g_steal_pointer(&change);
}

void change_free(DomainChange *change)
{
    g_clear_pointer(&change->definition, xmlFreeDoc);
    g_clear_pointer(&change->disks, disk_change_free);
    tf_value_free(change->planned);
    pending_free(change->pending);
    g_clear_pointer(&change->live, xmlFreeDoc);
    g_clear_pointer(&change->stored, xmlFreeDoc);
    g_free(change);
}

/* A NIC that a stylesheet has left out is not missing. */
static bool nic_is_missing(const TfCall *call, const DomainChange *change, const char *mac)
{
    return !has_stylesheet(call->prior) &&
           !domain_find_nic_element(xmlDocGetRootElement(change->stored), mac);
}

bool change_is_due(const TfCall *call, const DomainChange *change)
{
    for (size_t i = 0; i < tf_count(call->prior, NICS); i++) {
        if (nic_is_missing(call, change, tf_get_string(tf_item(call->prior, NICS, i), "mac")))
            return true;
    }
    return change->must_define || deleted_volumes_exist(xmlDocGetRootElement(change->stored)) ||
           (tf_get_bool(call->state, "running") && !pending_is_empty(change->pending));
}

void change_pair_disks(TfCall *call, DomainChange *change)
{
    change->planned = tf_value_copy(call->state);
    /* One unknown source makes the whole list unknown, though the configuration has the rest. */
    if (tf_is_unknown(change->planned, "disk"))
        copy_at(change->planned, call->config, "disk");
    for (size_t i = 0; i < tf_count(change->planned, NICS); i++) {
        if (tf_edit_item(change->planned, NICS, i))
            nic_choose_mac(tf_edit_item(change->planned, NICS, i));
    }
    change->disks =
        disk_change_new(call, change->connection, change->planned,
                        xmlDocGetRootElement(change->stored), xmlDocGetRootElement(change->live));
}

/* Spells values as libvirt does, so that the merge sees where a domain has them already. The
 * Ignition disk is left out, because it never changes, but its target depends on the number of
 * other disks. */
static void prepare_for_merge(xmlNode *root)
{
    xmlNode *ignition = NULL;

    if (xml_value_is(root, "memory/@unit", "MiB") && xml_number(root, "memory") <= G_MAXINT32) {
        xml_put_number(root, "memory", xml_number(root, "memory") * 1024);
        xml_put(root, "memory/@unit", "KiB");
    }
    XML_FOR_EACH (node, xml_child(root, "devices"), "interface") {
        const char *mac = xml_value(node, "mac/@address");
        g_autofree char *lower = mac ? g_ascii_strdown(mac, -1) : NULL;

        xml_put(node, "mac/@address", lower);
    }
    XML_FOR_EACH (node, xml_child(root, "devices"), "disk") {
        if (xml_value_is(node, "serial", IGNITION_SERIAL))
            ignition = node;
    }
    xml_remove(ignition);
}

static void leave_out_missing_nics(const TfCall *call, const DomainChange *change, xmlNode *before)
{
    for (size_t i = 0; i < tf_count(call->prior, NICS); i++) {
        const char *mac = tf_get_string(tf_item(call->prior, NICS, i), "mac");

        if (nic_is_missing(call, change, mac))
            xml_remove(domain_find_nic_element(before, mac));
    }
}

/* If a domain has disks on several buses, libvirt boots from the bus of the first <disk>. */
static void put_system_disk_first(const DomainChange *change, xmlNode *root)
{
    const int index = disks_find_system(tf_get(change->planned, "disk"));
    const char *target = g_array_index(change->disks->after, DiskSlot, index).target;
    xmlNode *system = domain_find_disk(root, target);
    xmlNode *first = xml_find(root, "devices/disk");

    if (system && system != first)
        xmlAddPrevSibling(first, system);
}

static void merge_into_stored(TfCall *call, DomainChange *change, const xmlNode *before,
                              const xmlNode *after)
{
    g_autoptr(xmlDoc) merged = xmlCopyDoc(change->stored, 1);
    xmlNode *root = xmlDocGetRootElement(merged);

    merge_definitions(root, before, after);
    if (change->disks->moves_system)
        put_system_disk_first(change, root);
    deleted_volumes_forget(root);
    definition_finish(call, change->connection, root, change->disks->after);
    if (change->must_define || !merge_same_elements(root, xmlDocGetRootElement(change->stored)))
        change->definition = g_steal_pointer(&merged);
}

bool change_merge(TfCall *call, DomainChange *change, DefinitionUse use)
{
    g_autoptr(xmlDoc) old =
        domain_definition(call, change->connection, call->prior, change->disks->before, use);
    g_autoptr(xmlDoc) new = old ? domain_definition(call, change->connection, change->planned,
                                                    change->disks->after, use)
                                : NULL;
    if (!new)
        return false;

    xmlNode *before = xmlDocGetRootElement(old);
    xmlNode *after = xmlDocGetRootElement(new);
    prepare_for_merge(before);
    prepare_for_merge(after);
    leave_out_missing_nics(call, change, before);
    if (change->live)
        live_change_add(call, change, before, after);
    if (use != DEFINITION_FOR_PLAN)
        merge_into_stored(call, change, before, after);
    return true;
}
