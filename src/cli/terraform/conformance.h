/* Holds a project's blocks against the schema of our provider. */
#pragma once

#include "cli/terraform/project.h"

#include <json.h>

/* Refuses, by name, each type, argument and nested block that the provider does not serve. */
void conformance_check(const Block *block, json_object *schema, Remarks *remarks);

bool conformance_has_resource(json_object *schema, const char *type);
