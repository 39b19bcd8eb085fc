/* A search turns one target into VMs, and keeps trying for as long as that may help. */
#pragma once

#include "engine/engine.h"
#include "engine/vm-reporter.h"

typedef struct TargetSearch TargetSearch;

/* Never called from inside a search_ function. They must not free the search. */
typedef struct {
    /* Takes over found, which has at least one VM. The search then rests. */
    void (*found)(void *data, TargetSearch *search, FindResult *found);

    /* The search has sent its final result, which had that reason. */
    void (*gave_up)(void *data, TargetSearch *search, Reason reason);
    void *data;
} TargetSearchListener;

TargetSearch *target_search_new(Engine *engine, Settings *settings, WaitReporter *wait_reporter,
                                guint target, const TargetSearchListener *listener);
void target_search_free(TargetSearch *search);

Hypervisor *target_search_hypervisor(const TargetSearch *search);

/* The report for a VM that was found. The first is the one that has told of the search so far. */
VmReporter *target_search_take_reporter(TargetSearch *search, const FoundVm *vm, bool from_pattern);

/* Looks again later, for VMs that newly match. */
void target_search_continue(TargetSearch *search);

/* Takes back the report of the VM that the target named, which has gone, and looks for another. */
void target_search_start_over(TargetSearch *search, VmReporter *reporter, const GError *why);

/* Stops. A search that has found nothing sends its final result, with this status. */
void target_search_cut_short(TargetSearch *search, GuestipStatus status);

/* Stops, and sends nothing. */
void target_search_stop(TargetSearch *search);
