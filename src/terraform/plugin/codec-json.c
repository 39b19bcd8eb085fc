/* Converts values to and from JSON. */
#include "terraform/plugin/codec.h"

#include "util/json-strict.h"

#include <gio/gio.h>
#include <json.h>

enum {
    MAX_DEPTH = 64
};

static TfValue *from_json(json_object *json);

static TfValue *list_from_json(json_object *json)
{
    TfValue *list = tf_value_new_list();

    for (size_t i = 0; i < json_object_array_length(json); i++)
        tf_append(list, NULL, from_json(json_object_array_get_idx(json, i)));
    return list;
}

static TfValue *object_from_json(json_object *json)
{
    const struct json_object_iterator end = json_object_iter_end(json);
    struct json_object_iterator at = json_object_iter_begin(json);
    TfValue *object = tf_value_new_object();

    for (; !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
        tf_set_member(object, json_object_iter_peek_name(&at),
                      from_json(json_object_iter_peek_value(&at)));
    }
    return object;
}

static TfValue *from_json(json_object *json)
{
    switch (json_object_get_type(json)) {
    case json_type_boolean:
        return tf_value_new_bool(json_object_get_boolean(json));
    case json_type_int:
    case json_type_double:
        return tf_value_new_decimal(json_object_get_string(json));
    case json_type_string:
        return tf_value_new_string(json_object_get_string(json));
    case json_type_array:
        return list_from_json(json);
    case json_type_object:
        return object_from_json(json);
    default:
        return NULL;
    }
}

bool tf_value_from_json(const char *text, size_t length, TfValue **value, GError **error)
{
    /* The parser knows that a bare number has ended only when it meets the NUL. */
    g_autofree char *terminated = g_strndup(length ? text : "", length);
    json_tokener *tokener = json_tokener_new_ex(MAX_DEPTH);

    json_object *json = json_parse_strictly(tokener, terminated, -1);
    const enum json_tokener_error status = json_tokener_get_error(tokener);
    json_tokener_free(tokener);

    *value = from_json(json);
    json_object_put(json);
    if (status != json_tokener_success) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "it is not JSON: %s",
                    json_tokener_error_desc(status));
        return false;
    }
    return true;
}

static json_object *to_json(const TfValue *value)
{
    g_autofree char *text = tf_value_to_text(value);
    json_object *json = NULL;

    switch (tf_value_kind(value)) {
    case TF_UNKNOWN:
        return json_object_new_string("(unknown)");
    case TF_BOOL:
        return json_object_new_boolean(tf_get_bool(value, NULL));
    case TF_NUMBER:
        return json_object_new_double_s(tf_get_double(value, NULL), text);
    case TF_STRING:
        return json_object_new_string(text);
    case TF_LIST:
        json = json_object_new_array();
        for (size_t i = 0; i < tf_count(value, NULL); i++)
            json_object_array_add(json, to_json(tf_item(value, NULL, i)));
        return json;
    case TF_OBJECT:
        json = json_object_new_object();
        for (size_t i = 0; i < tf_count(value, NULL); i++)
            json_object_object_add(json, tf_key(value, NULL, i), to_json(tf_item(value, NULL, i)));
        return json;
    default:
        return NULL;
    }
}

char *tf_value_to_json(const TfValue *value)
{
    json_object *json = to_json(value);
    char *text = g_strdup(json_object_to_json_string_ext(json, JSON_C_TO_STRING_NOSLASHESCAPE));

    json_object_put(json);
    return text;
}
