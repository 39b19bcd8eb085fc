/* Strict JSON, the same with every release of json-c. */
#pragma once

#include <json.h>

/* As json_tokener_parse_ex() in strict mode, on text whose only NUL is at its end. */
json_object *json_parse_strictly(json_tokener *tokener, const char *text, int length);
