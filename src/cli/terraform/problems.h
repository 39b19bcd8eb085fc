/* What the checks of a project have to say. They all run, so that one attempt shows everything. */
#pragma once

#include "cli/terraform/hcl.h"

typedef struct {
    unsigned n_refusals;
} Problems;

/* These print a line on standard error, after the file and line of `where` unless it is NULL. */
G_GNUC_PRINTF(3, 4)
void problems_refuse(Problems *problems, const Node *where, const char *format, ...);
G_GNUC_PRINTF(2, 3) void problems_warn(const Node *where, const char *format, ...);

/* Parses a file, or refuses it and gives NULL. */
Node *problems_read(Problems *problems, const char *path, char **text);
