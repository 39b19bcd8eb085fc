/* The state that the parts of the vSphere back end share for one server. */
#pragma once

#include "hypervisors/vsphere/subscription.h"

struct Connection {
    const Endpoint *endpoint;
    VsphereSession *session;
    VsphereSubscription *subscription;
    GHashTable *vms; /* of Vm, by id */
    GQueue finds;

    /* The texts of recent searches. The engine repeats an open search whenever the inventory
     * changes, so a repeat need not fetch the latest changes first. */
    GHashTable *repeated;
    Timer forget_repeated;
};
