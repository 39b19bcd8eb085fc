/* Reads and writes the values inside a value, by their paths. */
#include "terraform/plugin/value-private.h"

static bool parse_index(const char *step, guint64 *index)
{
    return g_ascii_isdigit(*step) &&
           g_ascii_string_to_unsigned(step, 10, 0, G_MAXINT - 1, index, NULL);
}

/* Gives the first step of a path, and moves the path past it. */
static char *take_step(const char **path)
{
    const size_t length = strcspn(*path, ".");
    char *step = g_strndup(*path, length);

    *path += length + ((*path)[length] == '.');
    return step;
}

const TfValue *tf_get(const TfValue *value, const char *path)
{
    while (value && path && *path) {
        g_autofree char *step = take_step(&path);
        guint64 index = 0;

        if (value->kind == TF_LIST && parse_index(step, &index))
            value = index < value->items->len ? value->items->pdata[index] : NULL;
        else
            value = tf_member(value, step);
    }
    return value;
}

const char *tf_get_string(const TfValue *value, const char *path)
{
    value = tf_get(value, path);
    return value && value->kind == TF_STRING ? value->text : NULL;
}

const char *tf_get_nonempty(const TfValue *value, const char *path)
{
    const char *text = tf_get_string(value, path);

    return text && *text ? text : NULL;
}

int64_t tf_get_int(const TfValue *value, const char *path)
{
    value = tf_get(value, path);
    return value ? value->integer : 0;
}

double tf_get_double(const TfValue *value, const char *path)
{
    value = tf_get(value, path);
    return value ? value->real : 0;
}

bool tf_get_bool(const TfValue *value, const char *path)
{
    value = tf_get(value, path);
    return value && value->boolean;
}

GStrv tf_get_strv(const TfValue *value, const char *path)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    const TfValue *list = tf_get(value, path);

    for (size_t i = 0; i < tf_count(list, NULL); i++) {
        const char *text = tf_get_string(tf_item(list, NULL, i), NULL);

        if (text)
            g_strv_builder_add(builder, text);
    }
    return g_strv_builder_end(builder);
}

size_t tf_count(const TfValue *value, const char *path)
{
    value = tf_get(value, path);
    return value && value->items ? value->items->len : 0;
}

const TfValue *tf_item(const TfValue *value, const char *path, size_t index)
{
    value = tf_get(value, path);
    if (!value || value->kind == TF_UNKNOWN)
        return value;
    return value->items && index < value->items->len ? value->items->pdata[index] : NULL;
}

const char *tf_key(const TfValue *value, const char *path, size_t index)
{
    value = tf_get(value, path);
    return value && value->keys && index < value->keys->len ? value->keys->pdata[index] : NULL;
}

bool tf_is_null(const TfValue *value, const char *path)
{
    return tf_get(value, path) == NULL;
}

bool tf_is_unknown(const TfValue *value, const char *path)
{
    return tf_value_kind(tf_get(value, path)) == TF_UNKNOWN;
}

bool tf_is_known(const TfValue *value, const char *path)
{
    value = tf_get(value, path);
    for (size_t i = 0; i < tf_count(value, NULL); i++) {
        if (!tf_is_known(tf_item(value, NULL, i), NULL))
            return false;
    }
    return tf_value_kind(value) != TF_UNKNOWN;
}

bool tf_is_empty(const TfValue *value, const char *path)
{
    value = tf_get(value, path);
    if (!value)
        return true;

    switch (value->kind) {
    case TF_UNKNOWN:
        return false;
    case TF_BOOL:
        return !value->boolean;
    case TF_NUMBER:
        return value->real == 0;
    case TF_STRING:
        return *value->text == '\0';
    default:
        return value->items->len == 0;
    }
}

static void replace(TfValue **slot, TfValue *item)
{
    tf_value_free(*slot);
    *slot = item;
}

static TfValue **step_slot(TfValue *container, const char *step)
{
    guint64 index = 0;

    if (container->kind == TF_OBJECT)
        return tf_value_member_slot(container, step);
    if (container->kind != TF_LIST || !parse_index(step, &index))
        return NULL;
    if (index >= container->items->len)
        g_ptr_array_set_size(container->items, (int)index + 1);
    return (TfValue **)&container->items->pdata[index];
}

/* Gives the place where the path's value is stored, and makes the lists and objects on the way.
 * Gives NULL if the path does not fit what is there, as when it names a member of a list. */
static TfValue **make_slot(TfValue *value, const char *path)
{
    if (!value || !path)
        return NULL;

    g_autofree char *step = take_step(&path);
    TfValue **slot = step_slot(value, step);
    if (!slot || *path == '\0')
        return slot;

    if (!*slot || (*slot)->kind == TF_UNKNOWN)
        replace(slot, g_ascii_isdigit(*path) ? tf_value_new_list() : tf_value_new_object());
    return make_slot(*slot, path);
}

void tf_set(TfValue *value, const char *path, TfValue *item)
{
    TfValue **slot = make_slot(value, path);

    if (slot) {
        replace(slot, item);
        return;
    }
    g_critical("cannot set a value at \"%s\"", path ? path : "");
    tf_value_free(item);
}

void tf_set_string(TfValue *value, const char *path, const char *text)
{
    tf_set(value, path, tf_value_new_string(text));
}

void tf_set_int(TfValue *value, const char *path, int64_t number)
{
    tf_set(value, path, tf_value_new_int(number));
}

void tf_set_bool(TfValue *value, const char *path, bool boolean)
{
    tf_set(value, path, tf_value_new_bool(boolean));
}

void tf_set_strv(TfValue *value, const char *path, const char *const *texts)
{
    tf_set(value, path, tf_value_new_strv(texts));
}

void tf_set_unknown(TfValue *value, const char *path)
{
    tf_set(value, path, tf_value_new_unknown());
}

void tf_set_member(TfValue *object, const char *key, TfValue *item)
{
    g_assert(object && object->kind == TF_OBJECT);
    replace(tf_value_member_slot(object, key), item);
}

TfValue *tf_append(TfValue *value, const char *path, TfValue *item)
{
    if (path && tf_value_kind(tf_get(value, path)) != TF_LIST)
        tf_set(value, path, tf_value_new_list());

    TfValue *list = tf_edit(value, path);
    g_assert(list && list->kind == TF_LIST);
    g_ptr_array_add(list->items, item);
    return item;
}

static TfValue *editable(const TfValue *value)
{
    return tf_value_kind(value) == TF_UNKNOWN ? NULL : (TfValue *)value;
}

TfValue *tf_edit(TfValue *value, const char *path)
{
    return editable(tf_get(value, path));
}

TfValue *tf_edit_item(TfValue *value, const char *path, size_t index)
{
    return editable(tf_item(value, path, index));
}
