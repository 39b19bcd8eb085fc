/* What the checks of a project have to say. They all run, so that one attempt shows everything. */
#pragma once

#include "cli/terraform/hcl.h"

/* Starts as { 0 }. */
typedef struct {
    GList *lines; /* the latest first */
    unsigned n_refusals;
} Problems;

void problems_clear(Problems *problems);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Problems, problems_clear)

/* These add a line, which starts with the file and line of `where` unless that is NULL. */
G_GNUC_PRINTF(3, 4)
void problems_refuse(Problems *problems, const HclNode *where, const char *format, ...);
G_GNUC_PRINTF(3, 4)
void problems_warn(Problems *problems, const HclNode *where, const char *format, ...);

/* Adds all of `more`, and leaves it empty. */
void problems_take(Problems *problems, Problems *more);

/* Prints the lines on standard error. */
void problems_print(const Problems *problems);

/* Parses a file, or refuses it and gives NULL. */
HclNode *problems_read(Problems *problems, const char *path, char **text);
