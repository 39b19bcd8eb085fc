/* What the checks of a project have to say. They all run, so that one attempt shows everything. */
#pragma once

#include "cli/terraform/syntax.h"

typedef struct {
    unsigned n_refusals;
} Remarks;

/* These print a line on standard error, after the file and line of `where` unless it is NULL. */
G_GNUC_PRINTF(3, 4)
void remarks_refuse(Remarks *remarks, const Node *where, const char *format, ...);
G_GNUC_PRINTF(2, 3) void remarks_warn(const Node *where, const char *format, ...);

/* Parses a file, or refuses it and gives NULL. */
Node *remarks_read(Remarks *remarks, const char *path, char **text);
