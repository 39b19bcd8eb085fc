/* The refusals and warnings that the checks of a project find. They are collected and printed
 * together, so that one run shows the user everything. A refusal keeps the project from being
 * changed, and a warning does not. */
#pragma once

#include "cli/terraform/hcl.h"

/* Initialise it as { 0 }. */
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

/* Moves all the lines of `more` to `problems`. */
void problems_take(Problems *problems, Problems *more);

/* Prints the lines on standard error. */
void problems_print(const Problems *problems);

/* Reads a file as hcl_read() does. If that fails, this adds a refusal and returns NULL. */
HclNode *problems_read(Problems *problems, const char *path, char **text);
