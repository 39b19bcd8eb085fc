/* Pairing planned disk blocks with a domain's disks. A disk that stays keeps its target, so that
 * adding or removing another one renames nothing in the guest. */
#include "terraform/providers/libvirt/domain/disk-change.h"

#include "terraform/providers/libvirt/domain/deleted-volumes.h"
#include "terraform/providers/libvirt/domain/device-map.h"
#include "terraform/providers/libvirt/domain/disk-block.h"
#include "terraform/providers/libvirt/domain/disk-match.h"
#include "terraform/providers/libvirt/domain/disks.h"
#include "terraform/providers/libvirt/domain/lookup.h"
#include "terraform/providers/libvirt/stylesheet.h"
#include "terraform/providers/libvirt/xml-path.h"

typedef struct {
    virConnect *connection;
    const xmlNode *stored;
    const xmlNode *live;
    const TfValue *old_blocks;
    const TfValue *new_blocks;
    GPtrArray *old_nodes; /* the <disk> of each old block, or NULL */
    GPtrArray *new_nodes; /* the <disk> of each new block, or NULL if it is to be attached */
    DiskChange *change;
} Pairing;

static const char *target_of(const xmlNode *node)
{
    return xml_value(node, "target/@dev");
}

static DiskSlot *slot_at(GArray *slots, guint index)
{
    return &g_array_index(slots, DiskSlot, index);
}

static void match_new_blocks(Pairing *pairing, const TfValue *prior)
{
    GPtrArray *nodes = pairing->new_nodes;

    g_ptr_array_set_size(nodes, (int)tf_count(pairing->new_blocks, NULL));
    for (guint i = 0; i < nodes->len; i++) {
        for (guint j = 0; j < pairing->old_nodes->len && !nodes->pdata[i]; j++) {
            if (!g_ptr_array_find(nodes, pairing->old_nodes->pdata[j], NULL) &&
                disk_same_source(tf_item(pairing->old_blocks, NULL, j),
                                 tf_item(pairing->new_blocks, NULL, i)))
                nodes->pdata[i] = pairing->old_nodes->pdata[j];
        }
    }
    disks_match_sources(pairing->connection, pairing->stored, prior, pairing->new_blocks, nodes);
}

static void compare_system_disks(const Pairing *pairing)
{
    const int old_index = disks_find_system(pairing->old_blocks);
    const int new_index = disks_find_system(pairing->new_blocks);
    if (old_index < 0 || new_index < 0)
        return;

    const TfValue *new_block = tf_item(pairing->new_blocks, NULL, new_index);
    const xmlNode *old_node = pairing->old_nodes->pdata[old_index];
    const xmlNode *new_node = pairing->new_nodes->pdata[new_index];
    if ((old_node && old_node == new_node) ||
        disk_same_source(tf_item(pairing->old_blocks, NULL, old_index), new_block))
        return;

    /* If a disk is in the device map but is not attached, somebody has detached it. It comes back,
     * and does not count as new. */
    g_autofree char *source = disk_source(new_block);
    const bool is_new = !new_node && !device_map_target_of(pairing->stored, source);
    const bool old_stays = old_node && g_ptr_array_find(pairing->new_nodes, old_node, NULL);
    pairing->change->replaces_system = is_new && !old_stays;
    pairing->change->moves_system = true;
}

static const DiskSlot *find_old_slot(const Pairing *pairing, const xmlNode *node)
{
    for (guint i = 0; node && i < pairing->change->before->len; i++) {
        if (slot_at(pairing->change->before, i)->attached == node)
            return slot_at(pairing->change->before, i);
    }
    return NULL;
}

static void list_old_slots(const Pairing *pairing)
{
    GArray *slots = pairing->change->before;

    for (guint i = 0; i < pairing->old_nodes->len; i++) {
        const xmlNode *node = pairing->old_nodes->pdata[i];
        if (node)
            disk_slots_add(slots, tf_item(pairing->old_blocks, NULL, i), g_strdup(target_of(node)),
                           node);
    }
    /* A new block may stand for a disk that somebody has attached already. */
    for (guint i = 0; i < pairing->new_nodes->len; i++) {
        const xmlNode *node = pairing->new_nodes->pdata[i];
        if (node && !find_old_slot(pairing, node))
            disk_slots_add(slots, tf_item(pairing->new_blocks, NULL, i), g_strdup(target_of(node)),
                           node);
    }
}

static bool is_given_out(const Pairing *pairing, const char *target)
{
    for (guint i = 0; i < pairing->change->after->len; i++) {
        if (g_strcmp0(slot_at(pairing->change->after, i)->target, target) == 0)
            return true;
    }
    return false;
}

/* Whether a new disk can have the target. Somebody else's disk may be there in the stored
 * definition, or only in the live one. */
static bool is_free(const Pairing *pairing, const char *target, const TfValue *block)
{
    const xmlNode *stored = domain_find_disk(pairing->stored, target);
    const xmlNode *live = domain_find_disk(pairing->live, target);

    if (is_given_out(pairing, target))
        return false;
    if (stored || !live)
        return !stored || find_old_slot(pairing, stored);

    g_autoptr(TfValue) seen = disk_from_node(pairing->connection, live);
    return disk_same_source(seen, block);
}

static char *free_target(const Pairing *pairing, const TfValue *block, DiskBus bus, size_t number)
{
    for (;; number++) {
        g_autofree char *target = disk_target_name(bus, number);
        if (is_free(pairing, target, block))
            return g_steal_pointer(&target);
    }
}

/* Returns the target of a disk on that bus which is being removed, or NULL. A new block takes that
 * place, so that a CD is changed in its drive. */
static char *vacated_target(const Pairing *pairing, DiskBus bus)
{
    for (guint i = 0; i < pairing->change->before->len; i++) {
        const DiskSlot *old = slot_at(pairing->change->before, i);

        if (disk_bus(old->block) == bus && !is_given_out(pairing, old->target) &&
            !g_ptr_array_find(pairing->new_nodes, old->attached, NULL))
            return g_strdup(old->target);
    }
    return NULL;
}

static bool is_renumbered(const Pairing *pairing, DiskBus bus)
{
    const int system = disks_find_system(pairing->new_blocks);

    return pairing->change->moves_system &&
           bus == disk_bus(tf_item(pairing->new_blocks, NULL, system));
}

static void list_new_slots(const Pairing *pairing)
{
    GArray *slots = pairing->change->after;

    for (guint i = 0; i < pairing->new_nodes->len; i++) {
        const TfValue *block = tf_item(pairing->new_blocks, NULL, i);
        const DiskSlot *old = find_old_slot(pairing, pairing->new_nodes->pdata[i]);
        const bool keeps_target = old && disk_bus(old->block) == disk_bus(block) &&
                                  !is_renumbered(pairing, disk_bus(block));

        disk_slots_add(slots, block, keeps_target ? g_strdup(old->target) : NULL,
                       pairing->new_nodes->pdata[i]);
    }
    for (guint i = 0; i < slots->len; i++) {
        DiskSlot *slot = slot_at(slots, i);
        const DiskBus bus = disk_bus(slot->block);

        if (!slot->target && !is_renumbered(pairing, bus))
            slot->target = vacated_target(pairing, bus);
        if (!slot->target)
            slot->target =
                free_target(pairing, slot->block, bus, disk_target_number(pairing->new_blocks, i));
    }
}

/* A stylesheet may have left out a block's disk, or changed it past recognition. Such a block gets
 * a slot both before and after the change, so that it is not attached a second time. */
static void keep_unmatched_blocks(const Pairing *pairing)
{
    for (guint i = 0; i < pairing->new_nodes->len; i++) {
        const DiskSlot *slot = slot_at(pairing->change->after, i);

        for (guint j = 0; !slot->attached && j < pairing->old_nodes->len; j++) {
            if (disk_same_source(tf_item(pairing->old_blocks, NULL, j), slot->block)) {
                disk_slots_add(pairing->change->before, slot->block, g_strdup(slot->target), NULL);
                break;
            }
        }
    }
}

/* Finds the disks whose volume has been replaced, and those that have moved to another file. The
 * source of the first kind is looked up afresh, since the new volume may have another format. */
static void find_renewed_and_moved(const Pairing *pairing)
{
    for (guint i = 0; i < pairing->new_nodes->len; i++) {
        DiskSlot *slot = slot_at(pairing->change->after, i);
        if (!slot->attached)
            continue;

        g_autoptr(TfValue) seen = disk_from_node(pairing->connection, slot->attached);
        g_autofree char *source = disk_source(seen);
        if (deleted_volumes_include(pairing->stored, target_of(slot->attached))) {
            slot->attached = NULL;
            g_ptr_array_add(pairing->change->renewed, slot->target);
        } else if (source && disk_bus(slot->block) != DISK_BUS_IDE &&
                   xml_child(slot->attached, "source") && !disk_same_source(seen, slot->block)) {
            pairing->change->moved = slot->attached;
        }
    }
}

/* Adds the slots of the cloud-init drive. A new image usually has the old one's path, so the drive
 * is listed as renewed, or QEMU would go on reading the deleted file. The drive stays when
 * `cloudinit` is removed, since only a restart could take it out. */
static void add_cloudinit(const Pairing *pairing, TfCall *call, const TfValue *planned)
{
    const xmlNode *drive = disks_find_cloudinit(pairing->stored, call->prior);
    const bool changed = tf_changed(call, "cloudinit");
    DiskChange *change = pairing->change;

    if (drive) {
        char *target = g_strdup(target_of(drive));

        disk_slots_add(change->before, NULL, g_strdup(target), drive);
        disk_slots_add(change->after, NULL, target, changed ? NULL : drive);
        if (changed)
            g_ptr_array_add(change->renewed, target);
    } else if (changed && !tf_is_empty(planned, "cloudinit")) {
        disk_slots_add(change->after, NULL,
                       free_target(pairing, NULL, DISK_BUS_IDE, CLOUDINIT_TARGET_NUMBER), NULL);
    }
}

DiskChange *disk_change_new(TfCall *call, virConnect *connection, const TfValue *planned,
                            const xmlNode *stored, const xmlNode *live)
{
    g_autoptr(GPtrArray) old_nodes = disks_match_state(connection, stored, call->prior);
    g_autoptr(GPtrArray) new_nodes = g_ptr_array_new();
    DiskChange *change = g_new0(DiskChange, 1);
    Pairing pairing = {
        .connection = connection,
        .stored = stored,
        .live = live,
        .old_blocks = tf_get(call->prior, "disk"),
        .new_blocks = tf_get(planned, "disk"),
        .old_nodes = old_nodes,
        .new_nodes = new_nodes,
        .change = change,
    };

    change->before = disk_slots_new();
    change->after = disk_slots_new();
    change->renewed = g_ptr_array_new();
    match_new_blocks(&pairing, call->prior);
    compare_system_disks(&pairing);
    list_old_slots(&pairing);
    list_new_slots(&pairing);
    if (has_stylesheet(call->prior))
        keep_unmatched_blocks(&pairing);
    find_renewed_and_moved(&pairing);
    add_cloudinit(&pairing, call, planned);
    return change;
}

void disk_change_free(DiskChange *change)
{
    g_array_unref(change->before);
    g_array_unref(change->after);
    g_ptr_array_unref(change->renewed);
    g_free(change);
}
