/* A list of a cluster's guests, which are its VMs and containers. It is built from the rows of
 * /cluster/resources, and updated from the lists of single nodes. */
#pragma once

#include "util/json-input.h"

/* The process that runs a guest. A new pid or a lower uptime shows a restart. Zero means
 * unknown. */
typedef struct {
    int64_t pid;
    int64_t uptime; /* in seconds */
} ProxmoxProcess;

/* Reads a guest's status, or its row in a node's list. */
ProxmoxProcess proxmox_process_read(json_object *status);

typedef struct {
    char *id;
    bool is_container;
    char *node;
    char *name; /* NULL while the cluster's statistics lack it */
    char *uuid; /* NULL until read */
    char *tags; /* as Proxmox joins them; NULL if there are none */
    char *pool; /* or NULL */
    bool is_template;

    /* is_live says that the guest's own node gave its name and state. In the cluster's list those
     * can be 10 s old. */
    bool is_live;
    bool running; /* and not paused */
    bool stopped;
    bool paused;
    ProxmoxProcess process; /* known only if is_live */

    bool node_is_offline;
    /* The name or pattern that selected the guest, if its node has not confirmed the name. */
    char *unconfirmed_text;
} ProxmoxGuest;

ProxmoxGuest *proxmox_guest_ref(ProxmoxGuest *guest);
void proxmox_guest_unref(void *guest);

/* Gives the path of a call about the guest, such as "/nodes/a/qemu/100/config" for "config". */
char *proxmox_guest_path(const ProxmoxGuest *guest, const char *call);

typedef struct {
    GPtrArray *guests;   /* by rising id */
    GHashTable *by_id;   /* of ProxmoxGuest */
    GHashTable *by_name; /* of arrays of ProxmoxGuest; made when first needed */
} ProxmoxGuestList;

ProxmoxGuestList *proxmox_guest_list_new(void);
void proxmox_guest_list_free(ProxmoxGuestList *list);

/* Adds a row of the cluster's list, unless it is malformed. Sort the list after the last row. */
void proxmox_guest_list_add(ProxmoxGuestList *list, json_object *row);
void proxmox_guest_list_sort(ProxmoxGuestList *list);

/* Updates a guest from its row in a node's own list of VMs or containers. */
void proxmox_guest_list_update(ProxmoxGuestList *list, json_object *row);

/* Gives the guests that the text names. It is tried as an id, a UUID, a name and a pattern, in that
 * order, and a pattern matches no template. The array does not own the guests. */
GPtrArray *proxmox_guest_list_select(ProxmoxGuestList *list, const char *text, bool *by_pattern);
