/* Reads JSON from guests, servers and files, none of which is trusted. The size and depth of the
 * text are checked before it is parsed. */
#pragma once

#include <glib.h>
#include <json.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

/* Parses one object or array, in any encoding that text_decode() takes. Fails with
 * REASON_BAD_REPLY, and the message gives the position of the error or the limit that was
 * passed. */
json_object *json_read(const void *data, size_t size, GError **error);

typedef void (*JsonRowFunc)(json_object *row, void *data);

typedef struct {
    const GPtrArray *secrets; /* strings that an error must not quote; may be NULL */

    /* This optional function saves memory on a long reply such as {"data": [{...}, {...}]}, whose
     * tree would take twelve times the size of its text. Each object in the list is lent to it and
     * then freed, and the result has a 0 in that object's place. It may have been called for some
     * rows before an error is found. */
    JsonRowFunc take_row;
    void *data;
} JsonOptions;

json_object *json_read_with(const void *data, size_t size, const JsonOptions *options,
                            GError **error);

/* Each returns the member if it has that type, and otherwise NULL. object may be NULL or any other
 * JSON value, so calls can be nested with one check at the end. */
json_object *json_member(json_object *object, const char *key, json_type type);
const char *json_member_string(json_object *object, const char *key);

/* Returns a member that is an integer, a boolean, or an integer written as a string. For anything
 * else it returns the fallback. */
int64_t json_member_int(json_object *object, const char *key, int64_t fallback);
