/* Checks a configuration against its table. */
#include "terraform/plugin/validate.h"

#include "terraform/plugin/compare.h"
#include "terraform/plugin/outcome.h"

static void check_block(TfCall *call, const TfAttribute *attributes, const TfValue *block,
                        const char *path);

static bool check_choice(const TfAttribute *attribute, const char *text, GError **error)
{
    g_auto(GStrv) choices = g_strsplit(attribute->one_of, ",", -1);

    /* For a computed attribute, "" means that it is not set. SDKv2 stores it that way, and so it
     * also appears in configurations that were generated from such a state. */
    if (g_strv_contains((const char *const *)choices, text) ||
        (!*text && attribute->flags & TF_COMPUTED))
        return true;

    g_autofree char *listed = g_strjoinv("\", \"", choices);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, "It must be one of \"%s\".",
                listed);
    return false;
}

static bool check_range(const TfAttribute *attribute, double number, GError **error)
{
    if (attribute->max != 0 &&
        (number < (double)attribute->min || number > (double)attribute->max)) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                    "It must be from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT ".", attribute->min,
                    attribute->max);
        return false;
    }
    if (attribute->min != 0 && number < (double)attribute->min) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                    "It must be at least %" G_GINT64_FORMAT ".", attribute->min);
        return false;
    }
    return true;
}

static bool check_primitive(const TfAttribute *attribute, const TfType *type, const TfValue *value,
                            GError **error)
{
    const TfKind kind = tf_value_kind(value);

    if (type->kind == TF_TYPE_INT && !tf_value_is_whole(value)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                            "It must be a whole number that fits in 64 bits.");
        return false;
    }
    if (kind == TF_NUMBER && !check_range(attribute, tf_get_double(value, NULL), error))
        return false;
    if (kind == TF_STRING && attribute->one_of &&
        !check_choice(attribute, tf_get_string(value, NULL), error))
        return false;
    return !attribute->validate || attribute->validate(value, error);
}

static void check_value(TfCall *call, const TfAttribute *attribute, const TfType *type,
                        const TfValue *value, const char *path)
{
    g_autoptr(GError) error = NULL;

    if (!value || tf_is_unknown(value, NULL) || type->attributes)
        return;
    if (type->element) {
        for (size_t i = 0; i < tf_count(value, NULL); i++) {
            const char *item_path =
                type->kind == TF_TYPE_LIST ? tf_path_to_item(call, path, i) : path;

            check_value(call, attribute, type->element, tf_item(value, NULL, i), item_path);
        }
    } else if (!check_primitive(attribute, type, value, &error)) {
        g_autofree char *summary = g_strdup_printf("Invalid value for %s", attribute->name);

        tf_error(call, path, summary, "%s", error ? error->message : "It is not valid.");
    }
}

static void check_count(TfCall *call, const TfAttribute *attribute, const TfValue *value,
                        const char *path)
{
    const size_t count = tf_count(value, NULL);

    /* Two unknown items of a set may turn out to be the same item. */
    if (tf_value_kind(value) != TF_LIST || !tf_is_known(value, NULL))
        return;
    if (attribute->max_items > 0 && count > attribute->max_items)
        tf_error(call, path, "Too many items", "%s takes at most %u, and has %zu.", attribute->name,
                 attribute->max_items, count);
}

/* Tells whether the configuration certainly sets the attribute. An unknown may yet become null. */
static bool is_set(const TfAttribute *attribute, const TfValue *value)
{
    if (!value || tf_is_unknown(value, NULL))
        return false;
    return !tf_type_is_block(attribute->type) || attribute->type->kind == TF_TYPE_BLOCK ||
           tf_count(value, NULL) > 0;
}

static void check_conflicts(TfCall *call, const TfAttribute *attributes,
                            const TfAttribute *attribute, const TfValue *block, const char *path)
{
    g_auto(GStrv) names = g_strsplit(attribute->conflicts, ",", -1);

    for (char **name = names; *name; name++) {
        const TfAttribute *other = tf_attribute_find(attributes, *name);

        if (other && is_set(other, tf_member(block, *name)))
            tf_error(call, path, "Conflicting arguments", "Set either %s or %s, not both.",
                     attribute->name, *name);
    }
}

static void refuse_unless_default(TfCall *call, const TfAttribute *attribute, const TfValue *value,
                                  const char *path)
{
    g_autoptr(TfValue) default_value = tf_attribute_default(attribute);

    if (!tf_type_is_block(attribute->type) &&
        (!tf_is_known(value, NULL) || tf_same_attribute(attribute, default_value, value, true)))
        return;

    g_autofree char *summary = g_strdup_printf("%s is not supported", attribute->name);
    tf_error(call, path, summary, "guestip does not implement %s. Remove it%s%s.%s%s", path,
             default_value ? ", or leave it at its default, " : "",
             default_value ? attribute->default_text : "", attribute->doc ? " " : "",
             attribute->doc ? attribute->doc : "");
}

static void check_blocks(TfCall *call, const TfAttribute *attribute, const TfValue *blocks,
                         const char *path)
{
    for (size_t i = 0; i < tf_count(blocks, NULL); i++) {
        const TfValue *block = tf_item(blocks, NULL, i);

        if (block)
            check_block(call, attribute->type->attributes, block, tf_path_to_item(call, path, i));
        else
            tf_error(call, path, "Invalid value", "An item of %s is null.", attribute->name);
    }
}

static void check_attribute(TfCall *call, const TfAttribute *attribute, const TfValue *value,
                            const char *path)
{
    const TfType *type = attribute->type;

    if (attribute->flags & TF_NOT_BUILT) {
        refuse_unless_default(call, attribute, value, path);
        return;
    }
    if (attribute->deprecated) {
        g_autofree char *summary = g_strdup_printf("%s is deprecated", attribute->name);

        tf_warning(call, path, summary, "%s", attribute->deprecated);
    }

    if (type->kind == TF_TYPE_BLOCK) {
        check_block(call, type->attributes, value, path);
    } else if (tf_type_is_block(type)) {
        check_blocks(call, attribute, value, path);
    } else {
        check_value(call, attribute, type, value, path);
    }
}

static void check_block(TfCall *call, const TfAttribute *attributes, const TfValue *block,
                        const char *block_path)
{
    for (const TfAttribute *row = attributes; row && row->name; row++) {
        const TfValue *value = tf_member(block, row->name);
        const char *path = tf_path_to_member(call, block_path, row->name);

        check_count(call, row, value, path);
        if (is_set(row, value)) {
            check_attribute(call, row, value, path);
            if (row->conflicts)
                check_conflicts(call, attributes, row, block, path);
        } else if (row->flags & TF_REQUIRED && !tf_is_unknown(value, NULL)) {
            tf_error(call, path, "Missing required argument", "%s must be set, and not to null.",
                     row->name);
        }
    }
}

void tf_validate_config(TfCall *call, const TfAttribute *attributes)
{
    check_block(call, attributes, call->config, NULL);
}

static TfValue *parse_bool(const char *text)
{
    g_autofree char *word = g_ascii_strdown(text, -1);

    if (g_strv_contains((const char *const[]){ "1", "t", "true", NULL }, word))
        return tf_value_new_bool(true);
    if (g_strv_contains((const char *const[]){ "0", "f", "false", NULL }, word))
        return tf_value_new_bool(false);
    return NULL;
}

static TfValue *from_variable(TfCall *call, const TfAttribute *attribute, const char *name,
                              const char *path)
{
    g_autofree char *summary = g_strdup_printf("Invalid environment variable %s", name);
    const TfTypeKind kind = attribute->type->kind;
    const char *text = g_getenv(name);
    g_autoptr(TfValue) value = NULL;
    g_autoptr(GError) error = NULL;

    if (kind == TF_TYPE_BOOL)
        value = parse_bool(text);
    else if (kind == TF_TYPE_INT || kind == TF_TYPE_NUMBER)
        value = tf_value_new_decimal(text);
    else
        value = tf_value_new_string(text);

    if (!value)
        tf_error(call, path, summary, "It must be %s.",
                 kind == TF_TYPE_BOOL ? "true or false" : "a number");
    else if (attribute->flags & TF_NOT_BUILT)
        refuse_unless_default(call, attribute, value, path);
    else if (!check_primitive(attribute, attribute->type, value, &error))
        tf_error(call, path, summary, "%s", error ? error->message : "It is not valid.");
    return g_steal_pointer(&value);
}

TfValue *tf_attribute_from_env_or_default(TfCall *call, const TfAttribute *attribute,
                                          const char *path)
{
    g_auto(GStrv) names = g_strsplit(attribute->env ? attribute->env : "", ",", -1);

    for (char **name = names; *name; name++) {
        const char *text = g_getenv(*name);

        if (text && *text)
            return from_variable(call, attribute, *name, path);
    }
    return tf_attribute_default(attribute);
}
