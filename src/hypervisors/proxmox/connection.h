/* What the parts of the back end share about one cluster. */
#pragma once

#include "hypervisors/backend.h"
#include "hypervisors/proxmox/api/requests.h"

typedef struct DeclaredAsker DeclaredAsker;
typedef struct Inventory Inventory;

/* It lasts as long as its connection. */
typedef struct {
    char *name;
    unsigned n_vms; /* that are attached */

    int64_t hints_until;    /* a silent agent was met here lately */
    int64_t next_hint_test; /* when a hint may next be doubted */
} Node;

struct Connection {
    Loop *loop;
    ProxmoxApi *api;
    Inventory *inventory;
    DeclaredAsker *declared;
    GHashTable *nodes; /* of Node, by name */
    bool hints_denied;
};
