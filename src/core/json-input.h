/* JSON from guests, servers and files, read within the limits. */
#pragma once

#include <glib.h>
#include <json.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

/* One object or array, in any encoding that text_decode() takes. Fails with REASON_BAD_REPLY,
 * giving the position or the limit. */
json_object *json_read(const void *data, size_t size, GError **error);

/* A member of that type, or NULL; also if object is NULL or no object. */
json_object *json_member(json_object *object, const char *key, json_type type);
const char *json_member_string(json_object *object, const char *key);

/* A member that is an integer, a boolean, or an integer written as a string; else fallback. */
int64_t json_member_int(json_object *object, const char *key, int64_t fallback);
