/* Versions of providers, and Terraform's constraints on them, such as "~> 0.8". */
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
    unsigned n_numbers; /* how many numbers were written, which matters to ~> */
} VersionConstraint;

/* Reads a version such as "3.0.2-rc09". Returns false for anything else, and for NULL. */
bool version_parse(const char *text, ProviderVersion *version);
char *version_to_text(const ProviderVersion *version);

/* Compares as strcmp() does. A prerelease comes before its release. */
int version_compare(const ProviderVersion *a, const ProviderVersion *b);

/* Appends a VersionConstraint for each part of a text such as ">= 0.7, < 0.9". Returns false if
 * a part is malformed. */
bool version_constraints_parse(const char *text, GArray *constraints);

/* Whether the version meets all the constraints. As in Terraform, a prerelease does so only if
 * one of them names it exactly. */
bool version_constraints_allow(const GArray *constraints, const ProviderVersion *version);

/* Chooses a version that meets all the constraints, without asking a registry which versions
 * exist. That is the preferred one if possible, and otherwise the highest that lies at or next
 * to a version that a constraint names. Returns false if it finds none. */
bool version_constraints_choose(const GArray *constraints, const ProviderVersion *preferred,
                                ProviderVersion *chosen);
