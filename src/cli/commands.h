/* The commands, and what the help says of each. */
#pragma once

#include <guestip.h>

/* Bits, so that an option can name the commands that take it. */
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

typedef struct {
    CommandId id;
    const char *name;
    GuestipMode mode;
    const char *operands; /* as the usage line shows them */
    const char *trailing; /* what may follow "--", if it is no operand; else NULL */
    const char *missing;  /* what to ask for if there is no operand; NULL if none is needed */
    bool takes_many;
    const char *summary;
    const char *description;
    const char *examples;
} Command;

/* Ends with an entry whose name is NULL. */
extern const Command commands[];

/* NULL if there is none of that name. */
const Command *command_find(const char *name);
