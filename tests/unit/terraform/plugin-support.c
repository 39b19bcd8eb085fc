/* Makes and compares Terraform values that are written as JSON; see plugin-support.h. */
#include "plugin-support.h"

static TfValue *with_unknowns(const TfValue *value)
{
    const TfKind kind = tf_value_kind(value);

    if (g_strcmp0(tf_get_string(value, NULL), "?") == 0)
        return tf_value_new_unknown();
    if (kind != TF_LIST && kind != TF_OBJECT)
        return tf_value_copy(value);

    TfValue *copy = kind == TF_LIST ? tf_value_new_list() : tf_value_new_object();
    for (size_t i = 0; i < tf_count(value, NULL); i++) {
        TfValue *item = with_unknowns(tf_item(value, NULL, i));

        if (kind == TF_LIST)
            tf_append(copy, NULL, item);
        else
            tf_set_member(copy, tf_key(value, NULL, i), item);
    }
    return copy;
}

TfValue *value_of(const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text ? text : "null"), "'", '"');
    g_autoptr(TfValue) value = NULL;
    g_autoptr(GError) error = NULL;

    tf_value_from_json(json, strlen(json), &value, &error);
    g_assert_no_error(error);
    return with_unknowns(value);
}

void assert_value(const TfValue *value, const char *expected)
{
    g_autoptr(TfValue) wanted = value_of(expected);
    g_autofree char *wanted_json = tf_value_to_json(wanted);
    g_autofree char *json = tf_value_to_json(value);

    g_assert_cmpstr(json, ==, wanted_json);
}
