/* A Terraform value, such as a configuration, a plan or a state, as a plain tree.
 *
 * A value carries no type, since the schema is applied only when the value is sent. An object may
 * therefore leave members out, and they are sent as null or as an empty list of blocks.
 *
 * NULL is the null value, and every function that reads a value accepts it.
 *
 * A path names a value inside another by member names and list indexes, joined by dots, as in
 * "disk.0.size". A NULL path names the value itself. A path that leads nowhere gives null, and one
 * that leads through an unknown gives that unknown.
 *
 * A list or object owns its items, so a function that stores an item takes ownership of it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    TF_NULL,
    TF_UNKNOWN, /* "known after apply" */
    TF_BOOL,
    TF_NUMBER,
    TF_STRING,
    TF_LIST,   /* also a set, a tuple, and the blocks of one name */
    TF_OBJECT, /* also a map, and one block */
} TfKind;

typedef struct TfValue TfValue;

TfValue *tf_value_new_unknown(void);
TfValue *tf_value_new_bool(bool boolean);
TfValue *tf_value_new_int(int64_t number);
TfValue *tf_value_new_double(double number);
/* Makes a number from decimal text, or gives NULL if the text is no number. Terraform's numbers are
 * more precise than a double, so the text is kept and is sent back unchanged. */
TfValue *tf_value_new_decimal(const char *text);
/* Makes a string, or null if the text is NULL. Bytes that are not UTF-8 become U+FFFD. */
TfValue *tf_value_new_string(const char *text);
/* Makes a list of strings, which is empty if `texts` is NULL. */
TfValue *tf_value_new_strv(const char *const *texts);
TfValue *tf_value_new_list(void);
TfValue *tf_value_new_object(void);
TfValue *tf_value_copy(const TfValue *value);
void tf_value_free(TfValue *value);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TfValue, tf_value_free)

TfKind tf_value_kind(const TfValue *value);
/* Gives a string, number or bool as text, and NULL for any other value. The caller frees it. */
char *tf_value_to_text(const TfValue *value);
/* Gives the text that tf_value_new_decimal() has kept for a number, or NULL. */
const char *tf_value_get_decimal(const TfValue *value);
/* Tells whether the value is a number that tf_get_int() gives exactly. */
bool tf_value_is_whole(const TfValue *value);
/* Compares exactly, so null differs from "", and the order of a list counts. An unknown is not
 * equal to any value, even to another unknown. */
bool tf_value_equal(const TfValue *a, const TfValue *b);

/* These functions read a value. One that is null, unknown or of another kind reads as NULL, 0 or
 * false. A const result belongs to the value that it came from. */

const TfValue *tf_get(const TfValue *value, const char *path);
const char *tf_get_string(const TfValue *value, const char *path);
/* Reads a string, but gives NULL for "" too. SDKv2 stores "" for an argument that is not set. */
const char *tf_get_nonempty(const TfValue *value, const char *path);
int64_t tf_get_int(const TfValue *value, const char *path);
double tf_get_double(const TfValue *value, const char *path);
bool tf_get_bool(const TfValue *value, const char *path);
/* Gives the strings of a list, without its nulls and unknowns. The caller frees the result, which
 * is never NULL. */
GStrv tf_get_strv(const TfValue *value, const char *path);

/* These three walk over the items of a list, or over the members of an object in the order of their
 * names. tf_key() gives a member's name, and NULL for an item of a list. */
size_t tf_count(const TfValue *value, const char *path);
const TfValue *tf_item(const TfValue *value, const char *path, size_t index);
const char *tf_key(const TfValue *value, const char *path, size_t index);
/* Gives a member by its exact name. Use this for a map, whose keys may hold dots. */
const TfValue *tf_member(const TfValue *object, const char *key);
/* Tells whether the object has the member at all, even as null. */
bool tf_has_member(const TfValue *object, const char *key);

bool tf_is_null(const TfValue *value, const char *path);
bool tf_is_unknown(const TfValue *value, const char *path);
/* Tells whether the value and everything inside it is known. */
bool tf_is_known(const TfValue *value, const char *path);
/* Tells whether the value is null, "", 0, false, or a list or object with no items. */
bool tf_is_empty(const TfValue *value, const char *path);

/* These functions change a value. If the path leads through null or an unknown, they make what is
 * missing: a list if an index follows, and otherwise an object. A list grows to hold the index.
 * What was at the path is freed, so pointers into it become invalid. */

void tf_set(TfValue *value, const char *path, TfValue *item);
void tf_set_string(TfValue *value, const char *path, const char *text);
void tf_set_int(TfValue *value, const char *path, int64_t number);
void tf_set_bool(TfValue *value, const char *path, bool boolean);
void tf_set_strv(TfValue *value, const char *path, const char *const *texts);
void tf_set_unknown(TfValue *value, const char *path);
/* Sets a member by its exact name. Use this for a map, whose keys may hold dots. */
void tf_set_member(TfValue *object, const char *key, TfValue *item);
/* Takes the member out of an object, if it is there. Any other value stays as it is. */
void tf_remove_member(TfValue *object, const char *key);
/* Adds to the list at path, and returns the item, so that a new block can be filled in. */
TfValue *tf_append(TfValue *value, const char *path, TfValue *item);
/* These are tf_get() and tf_item() for a value that the caller is going to change. They give NULL
 * for an unknown, since nothing can be set inside one. */
TfValue *tf_edit(TfValue *value, const char *path);
TfValue *tf_edit_item(TfValue *value, const char *path, size_t index);
