/* A copy of what the server has said about the VMs that the user can see. */
#pragma once

#include "hypervisors/backend.h"
#include "hypervisors/vsphere/vm-record.h"

typedef struct {
    GHashTable *machines; /* of VsphereVmRecord, by id */

    /* What has changed since vsphere_inventory_clear_changes(). */
    GHashTable *changed_ids; /* the ids of the VMs that changed, came or went */
    bool summaries_changed;
} VsphereInventory;

VsphereInventory *vsphere_inventory_new(void);
void vsphere_inventory_free(VsphereInventory *inventory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VsphereInventory, vsphere_inventory_free)

/* Applies an UpdateSet from the server. details_filter is the id of the filter that gives details.
 * It fails if the session has ended, or if there are more than 200,000 VMs. */
bool vsphere_inventory_apply(VsphereInventory *inventory, const xmlNode *updates,
                             const char *details_filter, GError **error);

void vsphere_inventory_clear_changes(VsphereInventory *inventory);

/* Gives the record of the VM with that managed object id, or NULL. */
VsphereVmRecord *vsphere_inventory_get(const VsphereInventory *inventory, const char *id);

/* Gives the VMs that the text names, sorted by name. It is tried as an id, a BIOS or instance UUID,
 * a name and a pattern, in that order. Only the server can resolve an inventory path. */
FindResult *vsphere_inventory_search(const VsphereInventory *inventory, const char *text);
