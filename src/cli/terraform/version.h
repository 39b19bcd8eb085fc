/* Versions of providers, and Terraform's constraints on them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    guint64 numbers[3];
    char prerelease[64]; /* what follows the "-", or "" */
} Version;

typedef struct {
    char relation[3]; /* one of = != > >= < <= ~> */
    Version version;
    unsigned n_numbers; /* as written, which matters to ~> */
} Constraint;

bool version_parse(const char *text, Version *version);
char *version_to_text(const Version *version);
int version_compare(const Version *a, const Version *b);

/* Appends the Constraints of a text such as ">= 0.7, < 0.9". */
bool constraints_parse(const char *text, GArray *constraints);

/* As in Terraform, a prerelease is allowed only where one constraint names it exactly. */
bool constraints_allow(const GArray *constraints, const Version *version);

/* Finds a version that they allow: the preferred one, else the highest that they suggest. */
bool constraints_choose(const GArray *constraints, const Version *preferred, Version *chosen);
