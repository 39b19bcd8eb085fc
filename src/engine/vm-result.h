/* What became of one VM: a verdict, with what the engine made of it. */
#pragma once

#include "core/explanation.h"
#include "hypervisors/backend.h"

#include <guestip.h>

/* What a user needs in order to connect to a ready VM. Each member may be NULL or 0. */
typedef struct {
    char **host_keys;
    char *host_keys_problem; /* printable sentences on why optional keys are missing */

    /* Where the request's port was found open. */
    char *address;
    uint16_t port;
    char **tunnel_command;
} Access;

Access access_copy(const Access *access);
void access_clear(Access *access);

/* Shared and unchanging once it has been handed out. */
struct GuestipResult {
    char *name;
    char *id;
    char *host_name; /* NULL if it is the name */
    Labels labels;
    Access access;
    bool from_pattern;
    GuestipStatus status;
    Reason reason;
    Verdict *verdict;

    /* Printable, with any advice worded for the command. */
    char *message;
    GPtrArray *warnings;

    /* The same as Messages, for a front end that words the advice itself. */
    Message *unworded_message;
    GPtrArray *unworded_warnings;
};

/* circumstances->reason is REASON_NONE exactly if status is ready. */
GuestipResult *result_new(GuestipStatus status, const Criteria *criteria, Verdict *verdict,
                          const Circumstances *circumstances);
GuestipResult *result_ref(const GuestipResult *result);
void result_unref(GuestipResult *result);

/* Takes over the warning, and makes it printable. Call it before the result is handed out. */
void result_add_warning(GuestipResult *result, Message *warning);

/* The source of the main address or, failing that, of the interfaces; TOPIC_MACHINE for none. */
Topic result_source(const GuestipResult *result);

/* Whether it is ready, and the guest itself showed every reported address. */
bool result_is_confirmed(const GuestipResult *result);

/* The main address if it is only a second best, reported or not; else NULL. */
const char *result_second_best(const GuestipResult *result);

/* Whether they differ in nothing but their messages. */
bool results_alike(const GuestipResult *a, const GuestipResult *b);
