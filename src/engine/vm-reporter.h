/* Telling the caller about the VMs of one wait. */
#pragma once

#include "engine/wait-reporter.h"

/* The story of one VM, which begins as its target is searched for. */
typedef struct {
    WaitReporter *wait_reporter;
    size_t serial;
    guint target;
    char *name;
    char *id;        /* NULL until a VM is found */
    char *host_name; /* NULL if it is the name */
    Labels labels;
    Access access; /* goes with a result that is ready */
    bool from_pattern;
    GuestipResult *latest;
} VmReporter;

VmReporter *vm_reporter_new(WaitReporter *wait_reporter, guint target, const char *name);
void vm_reporter_free(VmReporter *reporter);

/* id may be NULL, for a VM that has gone. */
void vm_reporter_identify(VmReporter *reporter, const char *name, const char *id);

/* Sends a change, unless only the message has changed. The report fills in the VM's name. */
void vm_reporter_send_change(VmReporter *reporter, GuestipStatus status, Verdict *verdict,
                             Circumstances circumstances);

/* Sends the final result. A time-out says how long was waited. */
void vm_reporter_send_result(VmReporter *reporter, GuestipStatus status, Verdict *verdict,
                             Circumstances circumstances);

/* The same two, for a VM that could not be found. */
void vm_reporter_send_error_change(VmReporter *reporter, GuestipStatus status, const GError *error);
void vm_reporter_send_error_result(VmReporter *reporter, GuestipStatus status, const GError *error);

bool vm_reporter_is_tracing(const VmReporter *reporter);
void vm_reporter_trace(const VmReporter *reporter, const char *format, ...) G_GNUC_PRINTF(2, 3);
