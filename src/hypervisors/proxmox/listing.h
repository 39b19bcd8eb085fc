/* The cluster's guests, as one reading of /cluster/resources and what was learnt after it. */
#pragma once

#include "core/json-input.h"

typedef struct {
    char *id;
    bool is_container;
    char *node;
    char *name; /* NULL while the cluster's statistics lack it */
    char *uuid; /* NULL until read */
    bool is_template;

    /* The cluster's names and states are up to 10 s old; those from the guest's node are live. */
    bool is_live;
    bool running; /* and not paused */
    bool stopped;
    bool paused;
} Guest;

Guest *guest_ref(Guest *guest);
void guest_unref(void *guest);

/* "qemu" or "lxc". */
const char *guest_kind(const Guest *guest);

/* The API's path for it, followed by call. */
char *guest_path(const Guest *guest, const char *call);

typedef struct {
    GPtrArray *guests;   /* by rising id */
    GHashTable *by_id;   /* of Guest */
    GHashTable *by_name; /* of arrays of Guest; made when first needed */
} Listing;

/* Fails with REASON_BAD_REPLY. */
Listing *listing_new(json_object *resources, GError **error);
void listing_free(Listing *listing);

/* Takes in a node's own list of its VMs or of its containers. */
void listing_correct(Listing *listing, json_object *rows);

/* The guests with that id, else that UUID, else that name, else the names that match the pattern,
 * templates left out. The array does not own them. */
GPtrArray *listing_select(Listing *listing, const char *text, bool *by_pattern);
