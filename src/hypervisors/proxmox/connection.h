/* The state that the parts of the Proxmox back end share for one cluster. */
#pragma once

#include "hypervisors/backend.h"
#include "hypervisors/proxmox/api/requests.h"

typedef struct ProxmoxDeclaredAsker ProxmoxDeclaredAsker;
typedef struct ProxmoxFinder ProxmoxFinder;

/* A node on which a guest is or was followed. It lasts as long as the connection. */
typedef struct {
    char *name;
    unsigned n_vms; /* how many guests are followed on it now */

    /* Agent ports are checked until then, since a silent agent was met here. */
    int64_t port_checks_until;
    int64_t next_verification; /* when an agent may next be called although its port seems closed */
} ProxmoxNode;

struct Connection {
    Loop *loop;
    ProxmoxApi *api;
    ProxmoxFinder *finder;
    ProxmoxDeclaredAsker *declared;
    GHashTable *nodes; /* of ProxmoxNode, by name */
    bool port_checks_denied;
};
