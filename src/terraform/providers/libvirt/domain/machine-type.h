/* Architectures and machine types, as the host's capabilities list them. */
#pragma once

#include "util/xml.h"

/* Returns the <arch> of that name, or that of the host's own architecture if the name is NULL. */
const xmlNode *machine_find_arch(const xmlNode *capabilities, const char *arch);

/* Returns the default machine type of an architecture, such as "pc", or NULL if it has none
 * here. */
const char *machine_default(const char *arch);

/* These translate between an alias, such as "pc", and its canonical name, such as "pc-i440fx-8.0".
 * A name that has no counterpart is returned as it is. */
const char *machine_canonical(const xmlNode *arch, const char *name);
const char *machine_alias(const xmlNode *arch, const char *canonical);

/* Whether the configured `name` is the domain's `actual` machine type, or an alias that meant that
 * type when the domain was defined. */
bool machine_matches(const xmlNode *arch, const char *name, const char *actual);
/* Whether two canonical names differ at most in their version. */
bool machine_same_family(const char *first, const char *second);
bool machine_has_kvm(const xmlNode *arch);
