/* A search turns one target into VMs, and keeps trying for as long as that may help. */
#pragma once

#include "engine/engine.h"
#include "engine/reporter.h"

typedef struct Search Search;

/* Never called from inside a search_ function. They must not free the search. */
typedef struct {
    /* Takes over found, which has at least one VM. The search then rests. */
    void (*found)(void *data, Search *search, FindResult *found);

    /* The search has sent its final result, which had that reason. */
    void (*gave_up)(void *data, Search *search, Reason reason);
    void *data;
} SearchListener;

Search *search_new(Engine *engine, Settings *settings, Reporter *reporter, guint target,
                   const SearchListener *listener);
void search_free(Search *search);

Hypervisor *search_host(const Search *search);

/* The report for a VM that was found. The first is the one that has told of the search so far. */
Report *search_take_report(Search *search, const FoundVm *vm, bool from_pattern);

/* Looks again later, for VMs that newly match. */
void search_go_on(Search *search);

/* Takes back the report of the VM that the target named, which has gone, and looks for another. */
void search_start_over(Search *search, Report *report, const GError *why);

/* Stops. A search that has found nothing sends its final result, with this status. */
void search_cut_short(Search *search, GuestipStatus status);

/* Stops, and sends nothing. */
void search_stop(Search *search);
