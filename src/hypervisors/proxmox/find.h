/* Finds guests, which are VMs and containers, anywhere in a cluster. */
#pragma once

#include "hypervisors/proxmox/connection.h"
#include "hypervisors/proxmox/guest-list.h"

/* The result of a search. It lasts until the callback returns. */
typedef struct {
    const GError *error; /* if this is set, the other members are not */
    GPtrArray *guests;   /* of ProxmoxGuest */
    bool by_pattern;
    const char *note; /* why guests may be missing */
} ProxmoxSearchResult;

typedef void (*ProxmoxSearchDone)(const ProxmoxSearchResult *result, void *data);

ProxmoxFinder *proxmox_finder_new(ProxmoxApi *api, Loop *loop);

/* Fails the searches that are left. Free the API client first. */
void proxmox_finder_free(ProxmoxFinder *finder);

/* Finds the guests that the text names, as proxmox_guest_list_select() does. done is called later,
 * with an answer from a list that is read after this call. */
void proxmox_finder_search(ProxmoxFinder *finder, const char *text, ProxmoxSearchDone done,
                           void *data);

/* Finds the present node of a guest that may have migrated. No node is asked, so the name may be
 * old. */
void proxmox_finder_locate(ProxmoxFinder *finder, const char *id, ProxmoxSearchDone done,
                           void *data);

/* Gives the guest with that id as the latest search that found it saw it. The finder owns it. */
ProxmoxGuest *proxmox_finder_recall(const ProxmoxFinder *finder, const char *id);
