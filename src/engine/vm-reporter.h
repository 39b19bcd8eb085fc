/* Telling the caller about one VM of a wait. A reporter turns verdicts into results, and sends each
 * as an event unless it repeats the last. */
#pragma once

#include "engine/wait-reporter.h"

/* A reporter is made as soon as a target is searched for, so it may not have a VM yet. */
typedef struct {
    WaitReporter *wait_reporter;
    size_t serial;
    guint target;
    char *name;
    char *id;        /* NULL until a VM is found */
    char *host_name; /* the name as ssh knows it; NULL if it is the same */
    Labels labels;
    Access access; /* added to a result that is ready */
    bool from_pattern;
    GuestipResult *latest;
} VmReporter;

VmReporter *vm_reporter_new(WaitReporter *wait_reporter, guint target, const char *name);
void vm_reporter_free(VmReporter *reporter);

/* Sets the VM's name and id, and clears its labels. id is NULL for a VM that has been deleted. */
void vm_reporter_identify(VmReporter *reporter, const char *name, const char *id);

/* Sends GUESTIP_EVENT_CHANGE, unless nothing but the message differs from the last result. The
 * reporter fills in the VM's name in circumstances. */
void vm_reporter_send_change(VmReporter *reporter, GuestipStatus status, Verdict *verdict,
                             Circumstances circumstances);

/* Sends the final result as GUESTIP_EVENT_RESULT, after a change if it is one. */
void vm_reporter_send_result(VmReporter *reporter, GuestipStatus status, Verdict *verdict,
                             Circumstances circumstances);

/* These do the same for a VM that could not be found, and so has no verdict. */
void vm_reporter_send_error_change(VmReporter *reporter, GuestipStatus status, const GError *error);
void vm_reporter_send_error_result(VmReporter *reporter, GuestipStatus status, const GError *error);

bool vm_reporter_is_tracing(const VmReporter *reporter);
void vm_reporter_trace(const VmReporter *reporter, const char *format, ...) G_GNUC_PRINTF(2, 3);
