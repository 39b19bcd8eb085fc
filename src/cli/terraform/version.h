/* Versions of providers, and Terraform's constraints on them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    guint64 numbers[3];
    char prerelease[64]; /* what follows the "-", or "" */
} ProviderVersion;

typedef struct {
    char relation[3]; /* one of = != > >= < <= ~> */
    ProviderVersion version;
    unsigned n_numbers; /* as written, which matters to ~> */
} VersionConstraint;

bool version_parse(const char *text, ProviderVersion *version);
char *version_to_text(const ProviderVersion *version);
int version_compare(const ProviderVersion *a, const ProviderVersion *b);

/* Appends the Constraints of a text such as ">= 0.7, < 0.9". */
bool version_constraints_parse(const char *text, GArray *constraints);

/* As in Terraform, a prerelease is allowed only where one constraint names it exactly. */
bool version_constraints_allow(const GArray *constraints, const ProviderVersion *version);

/* Finds a version that they allow: the preferred one, else the highest that they suggest. */
bool version_constraints_choose(const GArray *constraints, const ProviderVersion *preferred,
                                ProviderVersion *chosen);
