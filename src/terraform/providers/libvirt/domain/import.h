/* Reads the settings of a domain that only an import takes into the state. A refresh does not read
 * them, because libvirt rewrites them and adds its own, which would show as drift. */
#pragma once

#include "terraform/plugin/value.h"
#include "util/xml.h"

/* `domain` is the stored <domain>, and `arch` is its <arch> in the host's capabilities. */
void domain_import(TfValue *state, const xmlNode *domain, const xmlNode *arch);
