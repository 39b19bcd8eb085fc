/* The command line, read and checked. */
#pragma once

#include "cli/commands.h"
#include "cli/output/formats.h"
#include "cli/terraform/use.h"
#include "guestip-autoptr.h"

/* Its strings point into argv. */
typedef struct {
    const Command *command; /* NULL only with help or version */
    bool help;
    bool version;
    GPtrArray *operands;
    char **trailing; /* the words after "--", to the end of argv, if the command passes them on */

    GuestipRequest *request; /* complete but for its targets */
    uint64_t timeout_ms;     /* as given; 0 if none was */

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

/* Sets invocation->error, and returns false. */
G_GNUC_PRINTF(2, 3) bool invocation_refuse(Invocation *invocation, const char *format, ...);

void invocation_clear(Invocation *invocation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Invocation, invocation_clear)
