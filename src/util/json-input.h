/* JSON from guests, servers and files, read within the limits. */
#pragma once

#include <glib.h>
#include <json.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

/* One object or array, in any encoding that text_decode() takes. Fails with REASON_BAD_REPLY,
 * giving the position or the limit. */
json_object *json_read(const void *data, size_t size, GError **error);

typedef void (*JsonRowFunc)(json_object *row, void *data);

typedef struct {
    const GPtrArray *secrets; /* that an error must not quote; may be NULL */

    /* Optional, for a reply such as {"data": [{...}, {...}]}, whose tree would take twelve times
     * the memory of its text. Each object in the list is lent to this function and then freed, and
     * the result has a 0 in its place. Rows may have been taken when an error is found. */
    JsonRowFunc take_row;
    void *data;
} JsonOptions;

json_object *json_read_with(const void *data, size_t size, const JsonOptions *options,
                            GError **error);

/* A member of that type, or NULL; also if object is NULL or no object. */
json_object *json_member(json_object *object, const char *key, json_type type);
const char *json_member_string(json_object *object, const char *key);

/* A member that is an integer, a boolean, or an integer written as a string; else fallback. */
int64_t json_member_int(json_object *object, const char *key, int64_t fallback);
