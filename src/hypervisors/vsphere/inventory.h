/* The VMs that a session can see. */
#pragma once

#include "hypervisors/backend.h"
#include "hypervisors/vsphere/vm-record.h"

typedef struct {
    GHashTable *machines; /* of Machine, by id */

    /* What has changed since vsphere_inventory_forget_news(). */
    GHashTable *touched; /* a set of ids, of VMs that have gone too */
    bool summaries_changed;
} Inventory;

Inventory *vsphere_inventory_new(void);
void vsphere_inventory_free(Inventory *inventory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inventory, vsphere_inventory_free)

/* Applies an UpdateSet, in which details_filter is the id of the filter that gives details. */
bool vsphere_inventory_apply(Inventory *inventory, const xmlNode *updates,
                             const char *details_filter, GError **error);

void vsphere_inventory_forget_news(Inventory *inventory);

/* NULL if there is none. */
Machine *vsphere_inventory_get(const Inventory *inventory, const char *id);

/* As a Backend's find, sorted by name. It knows no inventory paths. */
FindResult *vsphere_inventory_search(const Inventory *inventory, const char *text);
