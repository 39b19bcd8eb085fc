/* Keeps an inventory up to date through one long poll, however many VMs there are.
 *
 * The poll has two filters: summaries of all VMs, through a container view, and details of the
 * followed ones, through a list view that grows. After any trouble it starts afresh, from the login
 * on, since nothing tells which updates were lost. */
#pragma once

#include "hypervisors/vsphere/inventory.h"
#include "hypervisors/vsphere/session.h"

typedef struct Feed Feed;

typedef struct {
    /* A whole update has been applied. The inventory's news are forgotten after this. */
    void (*updated)(void *data);

    /* The session has ended, with the calls in it, and the inventory is empty. error is NULL if it
     * had merely expired. */
    void (*lost)(void *data, const GError *error);

    /* The pause after that is over: call feed_catch_up() if there is still a need. */
    void (*rested)(void *data);
    void *data;
} FeedListener;

Feed *feed_new(Session *session, Loop *loop, const FeedListener *listener);

/* Close the session next, since its calls point here. */
void feed_free(Feed *feed);

/* Starts the feed, or has it fetch all that has happened until now. It does nothing in a pause. */
void feed_catch_up(Feed *feed);

/* Asks for a VM's details, from now until the session ends. */
void feed_follow(Feed *feed, Machine *machine);

/* Starts afresh, because a call in the session has failed. */
void feed_fail(Feed *feed, const GError *error);

/* NULL until it is whole and has caught up, and between the pages of an update. */
Inventory *feed_inventory(const Feed *feed);

/* Why the last session ended, until another works; NULL if there is nothing to report. */
const GError *feed_error(const Feed *feed);
bool feed_is_pausing(const Feed *feed);
