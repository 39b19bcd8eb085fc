/* Architectures and machine types, as the host's capabilities list them. */
#pragma once

#include "util/xml.h"

/* The <arch> of that name, or of the host's own if the name is NULL. */
const xmlNode *machine_find_arch(const xmlNode *capabilities, const char *arch);
const char *machine_default(const char *arch);
const char *machine_canonical(const xmlNode *arch, const char *name);
const char *machine_alias(const xmlNode *arch, const char *canonical);
/* Whether `name` is `actual`, or an alias that meant it when the domain was defined. */
bool machine_matches(const xmlNode *arch, const char *name, const char *actual);
/* Whether two canonical names differ at most in their version. */
bool machine_same_family(const char *first, const char *second);
bool machine_has_kvm(const xmlNode *arch);
