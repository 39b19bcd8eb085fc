/* `guestip terraform use`: makes one project's VMs wait through guestip. */
#pragma once

#include <stdbool.h>

typedef struct {
    const char *folder; /* NULL is the current one */
    bool undo;
    bool check;
    bool init; /* `init` may be run without asking */
} UseOptions;

/* Returns the status to exit with. */
int terraform_use(const UseOptions *options);
