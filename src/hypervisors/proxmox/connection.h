/* What the parts of the back end share about one cluster. */
#pragma once

#include "hypervisors/proxmox/api.h"

typedef struct Inventory Inventory;

struct Connection {
    Loop *loop;
    ProxmoxApi *api;
    Inventory *inventory;
    GHashTable *nodes; /* of Node, by name */
    int major_version; /* 0 until a message needs it */
    bool hints_denied;
};
