/* Telling the caller about the VMs of one wait. */
#pragma once

#include "engine/event-queue.h"
#include "engine/request.h"
#include "engine/vm-result.h"
#include "loop/loop.h"

typedef struct {
    Loop *loop;
    const GuestipRequest *request;
    EventQueue *events;
    int64_t began;
    size_t next_serial;
    GHashTable *claims; /* a reported address, as text, to the Claim of the VM that had it first */
} Reporter;

/* The story of one VM, which begins as its target is searched for. */
typedef struct {
    Reporter *reporter;
    size_t serial;
    guint target;
    char *name;
    char *id;        /* NULL until a VM is found */
    char *host_name; /* NULL if it is the name */
    Labels labels;
    Access access; /* goes with a result that is ready */
    bool from_pattern;
    GuestipResult *latest;
} Report;

void reporter_init(Reporter *reporter, Loop *loop, const GuestipRequest *request,
                   EventQueue *events);
void reporter_clear(Reporter *reporter);
uint64_t reporter_elapsed_ms(const Reporter *reporter);

Report *report_new(Reporter *reporter, guint target, const char *name);
void report_free(Report *report);

/* id may be NULL, for a VM that has gone. */
void report_identify(Report *report, const char *name, const char *id);

/* Sends a change, unless only the message has changed. The report fills in the VM's name. */
void report_change(Report *report, GuestipStatus status, Verdict *verdict,
                   Circumstances circumstances);

/* Sends the final result. A time-out says how long was waited. */
void report_finish(Report *report, GuestipStatus status, Verdict *verdict,
                   Circumstances circumstances);

/* The same two, for a VM that could not be found. */
void report_change_to_error(Report *report, GuestipStatus status, const GError *error);
void report_finish_with_error(Report *report, GuestipStatus status, const GError *error);

bool report_is_tracing(const Report *report);
void report_trace(const Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
