/* Checks the blocks of a project's configuration against the schema of guestip's own provider. */
#pragma once

#include "cli/terraform/configuration.h"

#include <json.h>

/* Adds a refusal, by name, for each resource type, argument and nested block that the provider
 * does not have or has not implemented. */
void schema_check_block(const ConfigurationBlock *block, json_object *schema, Problems *problems);

bool schema_has_resource(json_object *schema, const char *type);
