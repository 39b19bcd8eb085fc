/* Keeps a copy of the server's inventory current through one long poll, however many VMs there are.
 *
 * The poll reports a few properties of all VMs, and the details of those that are followed. After
 * any failure the subscription logs in again and reads everything anew, since nothing tells which
 * updates were lost. */
#pragma once

#include "hypervisors/vsphere/inventory.h"
#include "hypervisors/vsphere/session.h"

typedef struct VsphereSubscription VsphereSubscription;

typedef struct {
    /* An update has been applied, and the inventory is current. It lists what changed until this
     * returns. */
    void (*updated)(void *data);

    /* The session has ended, with the calls in it, and the inventory is empty. error is NULL if it
     * had merely expired. */
    void (*lost)(void *data, const GError *error);

    /* The pause after a lost session is over. To go on, call vsphere_subscription_catch_up(). */
    void (*pause_ended)(void *data);
    void *data;
} VsphereSubscriptionListener;

VsphereSubscription *vsphere_subscription_new(VsphereSession *session, Loop *loop,
                                              const VsphereSubscriptionListener *listener);

/* Close the session straight after this, since its calls under way refer to the subscription. */
void vsphere_subscription_free(VsphereSubscription *subscription);

/* Starts the subscription, or has it fetch every change until now. It does nothing during a
 * pause. */
void vsphere_subscription_catch_up(VsphereSubscription *subscription);

/* Asks for a VM's details, from now until the session ends. */
void vsphere_subscription_follow(VsphereSubscription *subscription, VsphereVmRecord *record);

/* Ends the session because one of its calls has failed, and pauses before the next. */
void vsphere_subscription_fail(VsphereSubscription *subscription, const GError *error);

/* Gives the inventory if it is current. That is not so during the first reading, while catching up,
 * or between the pages of a large update, and then this gives NULL. */
VsphereInventory *vsphere_subscription_inventory(const VsphereSubscription *subscription);

/* Gives the error that ended the last session, until a new one works. Otherwise it gives NULL. */
const GError *vsphere_subscription_error(const VsphereSubscription *subscription);
bool vsphere_subscription_is_pausing(const VsphereSubscription *subscription);
