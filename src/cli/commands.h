/* The table of guestip's commands, such as `wait` and `list`. The parser, the help, shell
 * completion and the reference page all read it. */
#pragma once

#include <guestip.h>

/* Each command is one bit, so that an option can list the commands that take it. */
typedef enum {
    COMMAND_WAIT = 1 << 0,
    COMMAND_GET = 1 << 1,
    COMMAND_WATCH = 1 << 2,
    COMMAND_LIST = 1 << 3,
    COMMAND_CHECK = 1 << 4,
    COMMAND_TERRAFORM = 1 << 5,
    COMMAND_SSH = 1 << 6,
    COMMAND_CONNECT = 1 << 7,
} CommandId;

/* One command. Its long description is in reference/command-docs.c. */
typedef struct {
    CommandId id;
    const char *name;
    GuestipMode mode;     /* the mode of the request that it gives to the library */
    const char *operands; /* its operands, as the usage line shows them */
    const char *trailing; /* what it passes on after "--"; NULL if those words are operands */
    const char *missing;  /* what to ask for if there is no operand; NULL if none is needed */
    bool takes_many;      /* whether it takes more than one operand */

    const char *summary;     /* its line in `guestip --help` */
    const char *description; /* the opening of its own help */
    const char *examples;    /* command lines, each indented by two spaces */
} Command;

/* The commands in the order of the help. The last entry's name is NULL. */
extern const Command commands[];

/* Returns the command of that name, or NULL. */
const Command *command_find(const char *name);

/* Returns the command's usage line, as in "guestip check FILE [OPTION]...". */
char *command_synopsis(const Command *command);
