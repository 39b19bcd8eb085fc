/* The options. One table serves parsing, the help and shell completion. */
#pragma once

#include "cli/commands.h"

typedef enum {
    OPTION_NIC,
    OPTION_IPV4,
    OPTION_IPV6,
    OPTION_IP,
    OPTION_USUAL_IPV4,
    OPTION_USUAL_IPV6,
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

typedef struct {
    OptionId id;
    char letter;          /* or 0 */
    const char *name;     /* or NULL */
    const char *argument; /* what the help calls its value; NULL if it takes none */
    unsigned commands;    /* the CommandId of each that takes it */
    const char *help;
    const char *section; /* the help's heading, on the first option under it */
} Option;

/* In the order of the help. Ends with an entry whose help is NULL. */
extern const Option options[];

/* NULL if there is none. */
const Option *option_find_letter(char letter);

/* "--name", or "-x" if it has no name. */
char *option_spelling(const Option *option);
