/* The result for one VM, as the caller receives it: a verdict, and what the engine decided about
 * it. */
#pragma once

#include "core/explanation.h"
#include "hypervisors/backend.h"

#include <guestip.h>

/* What a user needs in order to connect to a ready VM. Each member may be NULL or 0. */
typedef struct {
    char **host_keys;
    Message *host_keys_problem; /* why optional keys are missing */

    /* Where the request's port was found open. */
    char *address;
    uint16_t port;
    char **tunnel_command;
} Access;

Access access_copy(const Access *access);
void access_clear(Access *access);

/* A result is reference-counted and shared between threads, so it must not change once it has been
 * handed out. */
struct GuestipResult {
    char *name;
    char *id;
    char *host_name; /* the name as ssh knows it; NULL if it is the same */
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

/* circumstances->reason must be REASON_NONE if the status is ready, and only then. */
GuestipResult *result_new(GuestipStatus status, const Criteria *criteria, Verdict *verdict,
                          const Circumstances *circumstances);
GuestipResult *result_ref(const GuestipResult *result);
void result_unref(GuestipResult *result);

/* Takes over the warning, and makes it printable. Call it before the result is handed out. */
void result_add_warning(GuestipResult *result, Message *warning);

/* Returns the source of the main address, or else that of the interfaces. TOPIC_MACHINE means that
 * there is neither. */
Topic result_source(const GuestipResult *result);

/* Whether the VM is ready, and the guest itself has shown every reported address. */
bool result_is_confirmed(const GuestipResult *result);

/* Returns the main address if it is only a second best, whether or not it is reported. Otherwise
 * returns NULL. */
const char *result_second_best(const GuestipResult *result);

/* Whether two results differ in nothing but their messages. */
bool results_alike(const GuestipResult *a, const GuestipResult *b);
