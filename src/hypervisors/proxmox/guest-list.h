/* The cluster's guests, as one reading of /cluster/resources and what was learnt after it. */
#pragma once

#include "util/json-input.h"

/* What tells one run of a guest's process from the next. Zero is unknown. */
typedef struct {
    int64_t pid;
    int64_t uptime; /* in seconds */
} Boot;

/* From a guest's status, or its row in a node's list. */
Boot boot_read(json_object *status);

typedef struct {
    char *id;
    bool is_container;
    char *node;
    char *name; /* NULL while the cluster's statistics lack it */
    char *uuid; /* NULL until read */
    char *tags; /* as Proxmox joins them; NULL if there are none */
    char *pool; /* or NULL */
    bool is_template;

    /* The cluster's names and states are up to 10 s old; those from the guest's node are live. */
    bool is_live;
    bool running; /* and not paused */
    bool stopped;
    bool paused;
    Boot boot; /* known only if is_live */

    bool node_is_offline;
    char *unconfirmed_text; /* the name or pattern that chose it while its node did not answer */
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

Listing *listing_new(void);
void listing_free(Listing *listing);

/* Takes in a row of the cluster's list. Sort the listing after the last. */
void listing_add(Listing *listing, json_object *row);
void listing_sort(Listing *listing);

/* Takes in a row of a node's own list of its VMs or of its containers. */
void listing_correct(Listing *listing, json_object *row);

/* The guests with that id, else that UUID, else that name, else the names that match the pattern,
 * templates left out. The array does not own them. */
GPtrArray *listing_select(Listing *listing, const char *text, bool *by_pattern);
