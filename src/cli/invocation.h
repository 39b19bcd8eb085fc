/* What the user asked for on the command line, after parse.c has read and checked it. */
#pragma once

#include "cli/commands.h"
#include "cli/output/formats.h"
#include "cli/terraform/use.h"
#include "guestip-autoptr.h"

/* The strings point into argv, except for `error`. */
typedef struct {
    const Command *command; /* NULL only if help or version is set */
    bool help;
    bool version;
    GPtrArray *operands;
    char **trailing; /* the words after "--", if the command passes them on */

    GuestipRequest *request; /* has all the options, but no target yet */
    uint64_t timeout_ms;     /* the value of --timeout, or 0 if it was not given */

    bool has_tags;
    const char *uri;
    const char *ca_file;
    const char *fingerprint;
    bool insecure;

    const Format *format;
    bool quiet;
    bool verbose;

    UseOptions use;

    char *error; /* why the command line was refused */
} Invocation;

/* Sets invocation->error to the message, with control characters escaped, and returns false. */
G_GNUC_PRINTF(2, 3) bool invocation_refuse(Invocation *invocation, const char *format, ...);

/* Returns a client with the settings of the command line and of the environment. */
GuestipClient *invocation_new_client(const Invocation *invocation, GuestipError **error);

void invocation_clear(Invocation *invocation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Invocation, invocation_clear)
