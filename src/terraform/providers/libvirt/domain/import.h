/* The settings that only an import reads, because libvirt rewrites them or adds its own. */
#pragma once

#include "terraform/plugin/value.h"
#include "util/xml.h"

void domain_import(TfValue *state, const xmlNode *domain, const xmlNode *arch);
