/* Makes, copies and compares values. */
#include "terraform/plugin/value-private.h"

#include <math.h>

static TfValue *value_new(TfKind kind)
{
    TfValue *value = g_new0(TfValue, 1);

    value->kind = kind;
    return value;
}

TfValue *tf_value_new_unknown(void)
{
    return value_new(TF_UNKNOWN);
}

TfValue *tf_value_new_bool(bool boolean)
{
    TfValue *value = value_new(TF_BOOL);

    value->boolean = boolean;
    return value;
}

TfValue *tf_value_new_int(int64_t number)
{
    TfValue *value = value_new(TF_NUMBER);

    value->whole = true;
    value->integer = number;
    value->real = (double)number;
    return value;
}

TfValue *tf_value_new_double(double number)
{
    const bool fits = number >= -0x1p63 && number < 0x1p63;

    if (isnan(number))
        return NULL;

    TfValue *value = value_new(TF_NUMBER);
    value->real = number;
    value->integer = fits ? (int64_t)number : 0;
    value->whole = fits && (double)value->integer == number;
    return value;
}

TfValue *tf_value_new_decimal(const char *text)
{
    gint64 integer = 0;
    char *end = NULL;

    if (!text || !*text || text[strspn(text, "0123456789+-.eE")] != '\0')
        return NULL;
    if (g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, &integer, NULL))
        return tf_value_new_int(integer);

    const double real = g_ascii_strtod(text, &end);
    if (*end != '\0')
        return NULL;

    TfValue *value = tf_value_new_double(real);
    value->text = g_strdup(text);
    return value;
}

TfValue *tf_value_new_string(const char *text)
{
    if (!text)
        return NULL;

    TfValue *value = value_new(TF_STRING);
    value->text = g_utf8_make_valid(text, -1);
    return value;
}

TfValue *tf_value_new_strv(const char *const *texts)
{
    TfValue *list = tf_value_new_list();

    for (; texts && *texts; texts++)
        g_ptr_array_add(list->items, tf_value_new_string(*texts));
    return list;
}

static void free_item(void *item)
{
    tf_value_free(item);
}

TfValue *tf_value_new_list(void)
{
    TfValue *list = value_new(TF_LIST);

    list->items = g_ptr_array_new_with_free_func(free_item);
    return list;
}

TfValue *tf_value_new_object(void)
{
    TfValue *object = value_new(TF_OBJECT);

    object->items = g_ptr_array_new_with_free_func(free_item);
    object->keys = g_ptr_array_new_with_free_func(g_free);
    return object;
}

static void *copy_item(const void *item, void *unused)
{
    return tf_value_copy(item);
}

static void *copy_key(const void *key, void *unused)
{
    return g_strdup(key);
}

TfValue *tf_value_copy(const TfValue *value)
{
    if (!value)
        return NULL;

    TfValue *copy = g_memdup2(value, sizeof *value);
    copy->text = g_strdup(value->text);
    if (value->items)
        copy->items = g_ptr_array_copy(value->items, copy_item, NULL);
    if (value->keys)
        copy->keys = g_ptr_array_copy(value->keys, copy_key, NULL);
    return copy;
}

void tf_value_free(TfValue *value)
{
    if (!value)
        return;
    g_clear_pointer(&value->items, g_ptr_array_unref);
    g_clear_pointer(&value->keys, g_ptr_array_unref);
    g_free(value->text);
    g_free(value);
}

TfKind tf_value_kind(const TfValue *value)
{
    return value ? value->kind : TF_NULL;
}

bool tf_value_is_whole(const TfValue *value)
{
    return value && value->whole;
}

const char *tf_value_get_decimal(const TfValue *value)
{
    return value && value->kind == TF_NUMBER ? value->text : NULL;
}

char *tf_value_to_text(const TfValue *value)
{
    char buffer[G_ASCII_DTOSTR_BUF_SIZE];

    if (!value)
        return NULL;
    if (value->text)
        return g_strdup(value->text);
    if (value->kind == TF_BOOL)
        return g_strdup(value->boolean ? "true" : "false");
    if (value->whole)
        return g_strdup_printf("%" G_GINT64_FORMAT, value->integer);
    if (value->kind == TF_NUMBER)
        return g_strdup(g_ascii_dtostr(buffer, sizeof buffer, value->real));
    return NULL;
}

/* Searches the object's sorted keys. If the key is missing, *index is where to insert it. */
static bool find_key(const TfValue *object, const char *key, unsigned *index)
{
    unsigned low = 0;
    unsigned high = object->keys->len;

    while (low < high) {
        const unsigned middle = low + (high - low) / 2;

        if (strcmp(object->keys->pdata[middle], key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *index = low;
    return low < object->keys->len && g_str_equal(object->keys->pdata[low], key);
}

bool tf_has_member(const TfValue *object, const char *key)
{
    unsigned index = 0;

    return tf_value_kind(object) == TF_OBJECT && find_key(object, key, &index);
}

const TfValue *tf_member(const TfValue *object, const char *key)
{
    unsigned index = 0;

    if (tf_value_kind(object) == TF_UNKNOWN)
        return object;
    if (tf_value_kind(object) != TF_OBJECT || !find_key(object, key, &index))
        return NULL;
    return object->items->pdata[index];
}

TfValue **tf_value_member_slot(TfValue *object, const char *key)
{
    g_autofree char *valid_key = g_utf8_make_valid(key, -1);
    unsigned index = 0;

    if (!find_key(object, valid_key, &index)) {
        g_ptr_array_insert(object->keys, (int)index, g_steal_pointer(&valid_key));
        g_ptr_array_insert(object->items, (int)index, NULL);
    }
    return (TfValue **)&object->items->pdata[index];
}

void tf_remove_member(TfValue *object, const char *key)
{
    unsigned index = 0;

    if (tf_value_kind(object) == TF_OBJECT && find_key(object, key, &index)) {
        g_ptr_array_remove_index(object->keys, index);
        g_ptr_array_remove_index(object->items, index);
    }
}

static bool lists_equal(const TfValue *a, const TfValue *b)
{
    if (a->items->len != b->items->len)
        return false;
    for (unsigned i = 0; i < a->items->len; i++) {
        if (!tf_value_equal(a->items->pdata[i], b->items->pdata[i]))
            return false;
    }
    return true;
}

/* A missing member equals a null one. */
static bool objects_equal(const TfValue *a, const TfValue *b)
{
    for (unsigned i = 0; i < a->keys->len; i++) {
        if (!tf_value_equal(a->items->pdata[i], tf_member(b, a->keys->pdata[i])))
            return false;
    }
    for (unsigned i = 0; i < b->keys->len; i++) {
        if (b->items->pdata[i] && !tf_has_member(a, b->keys->pdata[i]))
            return false;
    }
    return true;
}

bool tf_value_equal(const TfValue *a, const TfValue *b)
{
    if (!a || !b)
        return a == b;
    if (a->kind != b->kind)
        return false;

    switch (a->kind) {
    case TF_BOOL:
        return a->boolean == b->boolean;
    case TF_NUMBER:
        return a->whole && b->whole ? a->integer == b->integer : a->real == b->real;
    case TF_STRING:
        return a->is_packed == b->is_packed && g_str_equal(a->text, b->text);
    case TF_LIST:
        return lists_equal(a, b);
    case TF_OBJECT:
        return objects_equal(a, b);
    default:
        return false;
    }
}
