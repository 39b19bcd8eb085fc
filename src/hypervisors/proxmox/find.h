/* Searches for guests anywhere in the cluster. Searches that come together share their requests. */
#pragma once

#include "hypervisors/proxmox/connection.h"
#include "hypervisors/proxmox/guest-list.h"

/* It lasts until the callback returns. */
typedef struct {
    const GError *error; /* if set, nothing else is */
    GPtrArray *guests;   /* of Guest */
    bool by_pattern;
    const char *note; /* why guests may be missing */
} SearchResult;

typedef void (*SearchDone)(const SearchResult *result, void *data);

Inventory *proxmox_inventory_new(ProxmoxApi *api, Loop *loop);

/* Fails the searches that are left. Free the API client first. */
void proxmox_inventory_free(Inventory *inventory);

/* Answers later, as listing_select() does, from a list that is read after this call. */
void proxmox_inventory_search(Inventory *inventory, const char *text, SearchDone done, void *data);

/* The same for a guest that is already followed. It asks no node, so the name may be old. */
void proxmox_inventory_locate(Inventory *inventory, const char *id, SearchDone done, void *data);

/* What the latest search that found this id said of it. */
Guest *proxmox_inventory_recall(const Inventory *inventory, const char *id);
