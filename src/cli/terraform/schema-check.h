/* Holds a project's blocks against the schema of our provider. */
#pragma once

#include "cli/terraform/configuration.h"

#include <json.h>

/* Refuses, by name, each type, argument and nested block that the provider does not serve. */
void schema_check_block(const ConfigurationBlock *block, json_object *schema, Problems *problems);

bool schema_has_resource(json_object *schema, const char *type);
