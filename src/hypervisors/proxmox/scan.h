/* One reading of the cluster's list, and the questions to nodes that its searches need. */
#pragma once

#include "hypervisors/proxmox/find.h"

typedef struct {
    char *text;
    bool wants_only_node; /* text is the id of a guest whose name is already known */
    bool asks_all_nodes;  /* the cluster's list had no match */
    SearchDone done;
    void *data;
} Search;

/* Each calls the search's done, and frees the search. The second empties the array. */
void search_answer(Search *search, const SearchResult *result);
void searches_fail(GPtrArray *searches, const GError *error);

/* What the rounds of one cluster share. It outlives them. */
typedef struct {
    ProxmoxApi *api;
    Loop *loop;
    GHashTable *found;    /* of Guest, by id: each as the latest search that found it saw it */
    GHashTable *activity; /* by a node's name: how long it has left rounds without an answer */
    int64_t rested_at;    /* when the cluster's list may be read again */
} Rounds;

/* Takes over the array of Search, and answers each as soon as the nodes that it needs allow. */
void round_start(Rounds *rounds, GPtrArray *searches);
