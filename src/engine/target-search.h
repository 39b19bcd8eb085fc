/* Turning one target of a request, such as "web" or "web-*", into VMs. The search calls the back
 * end's find(), and tries again for as long as that may help. */
#pragma once

#include "engine/engine.h"
#include "engine/vm-reporter.h"

typedef struct TargetSearch TargetSearch;

/* These are never called from inside a target_search_ function, and must not free the search. */
typedef struct {
    /* Takes over found, which has at least one VM. The search then stops until it is told to
     * continue or to start over. */
    void (*found)(void *data, TargetSearch *search, FindResult *found);

    /* The search has sent a final result with that reason, and has stopped. */
    void (*gave_up)(void *data, TargetSearch *search, Reason reason);
    void *data;
} TargetSearchListener;

/* Starts the search. target is an index into the request's targets. */
TargetSearch *target_search_new(Engine *engine, Settings *settings, WaitReporter *wait_reporter,
                                guint target, const TargetSearchListener *listener);
void target_search_free(TargetSearch *search);

Hypervisor *target_search_hypervisor(const TargetSearch *search);

/* Returns a reporter for a VM that was found, which the caller frees. The first VM gets the
 * reporter that has sent the search's own events, so that the caller sees one VM throughout. */
VmReporter *target_search_take_reporter(TargetSearch *search, const FoundVm *vm, bool from_pattern);

/* Searches again after a pause, for VMs that have come to match. */
void target_search_continue(TargetSearch *search);

/* Searches again because the VM that the target named has been deleted. Takes over that VM's
 * reporter. */
void target_search_start_over(TargetSearch *search, VmReporter *reporter, const GError *why);

/* Stops the search. If it has found nothing, it sends a final result with this status. */
void target_search_cut_short(TargetSearch *search, GuestipStatus status);

/* Stops the search, and sends nothing. */
void target_search_stop(TargetSearch *search);
