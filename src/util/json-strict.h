/* Parses strict JSON in the same way with every release of json-c. In strict mode, release 0.18
 * refuses all text that is not ASCII. */
#pragma once

#include <json.h>

/* Works like json_tokener_parse_ex() in strict mode. The text must end with a NUL, and have no
 * other. */
json_object *json_parse_strictly(json_tokener *tokener, const char *text, int length);
