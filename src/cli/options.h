/* The table of the command's options. The parser, the help, shell completion and the reference page
 * all read it. */
#pragma once

#include "cli/commands.h"

typedef enum {
    OPTION_NIC,
    OPTION_IPV4,
    OPTION_IPV6,
    OPTION_IP,
    OPTION_SHORT_IPV4,
    OPTION_SHORT_IPV6,
    OPTION_IGNORE,
    OPTION_MAC,
    OPTION_ROUTABLE,
    OPTION_SETTLE,
    OPTION_PORT,
    OPTION_SSH,
    OPTION_CLOUD_INIT,
    OPTION_AWAIT_START,
    OPTION_NEW_BOOT,
    OPTION_COUNT,
    OPTION_TIMEOUT,
    OPTION_CONNECT,
    OPTION_TAG,
    OPTION_SOURCE,
    OPTION_CA_FILE,
    OPTION_FINGERPRINT,
    OPTION_INSECURE,
    OPTION_FORMAT,
    OPTION_QUIET,
    OPTION_VERBOSE,
    OPTION_UNDO,
    OPTION_CHECK,
    OPTION_INIT,
    OPTION_CHDIR,
    OPTION_HELP,
    OPTION_VERSION,
} OptionId;

/* One option. Its long description is in reference/option-docs.c. */
typedef struct {
    OptionId id;
    char letter;          /* the 't' of -t, or 0 */
    const char *name;     /* the "timeout" of --timeout, or NULL */
    const char *argument; /* what the help calls its value; NULL if it takes none */
    unsigned commands;    /* the commands that take it, as CommandId bits */
    const char *help;     /* its line in the help */
    const char *section;  /* set on the first option under each heading of the help */
} Option;

/* The options in the order of the help. The last entry's help is NULL. */
extern const Option options[];

/* Returns the option with that short form, or NULL. */
const Option *option_find_letter(char letter);

/* Returns the option's name as messages write it: "--timeout", or "-4" if it has no long form. */
char *option_spelling(const Option *option);

/* Returns all its forms and its value, as in "-t, --timeout TIME". */
char *option_synopsis(const Option *option);
