/* Terraform's values as a plain tree: a configuration, a plan or a state.
 *
 * A value carries no type; the schema is applied when it is sent. So an object needs only the
 * members that it has something to say about: the rest go out as null, or as no blocks.
 *
 * NULL is the null value, and every function accepts it. A path names a value inside another by
 * member names and list indexes, joined by dots: "disk.0.size". A NULL path is the value itself.
 * A path that leads nowhere gives null; one that leads through an unknown gives unknown.
 *
 * A container owns its items. Functions that are given an item to store take it over. */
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
/* A number from decimal text, or NULL if it is none. Terraform's numbers are more precise than
 * ours, so the text is kept, and is what goes back. */
TfValue *tf_value_new_decimal(const char *text);
/* NULL gives null. Bytes that are not UTF-8 become U+FFFD. */
TfValue *tf_value_new_string(const char *text);
/* A list of strings; NULL gives an empty one. */
TfValue *tf_value_new_strv(const char *const *texts);
TfValue *tf_value_new_list(void);
TfValue *tf_value_new_object(void);
TfValue *tf_value_copy(const TfValue *value);
void tf_value_free(TfValue *value);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TfValue, tf_value_free)

TfKind tf_value_kind(const TfValue *value);
/* A string, number or bool as text, else NULL. The caller frees it. */
char *tf_value_to_text(const TfValue *value);
/* The text that a number was made from, if it has kept one. */
const char *tf_value_get_decimal(const TfValue *value);
/* Whether it is a number that tf_get_int() gives exactly. */
bool tf_value_is_whole(const TfValue *value);
/* Exact: null is not "", and order counts in lists. An unknown equals nothing. */
bool tf_value_equal(const TfValue *a, const TfValue *b);

/* Reading. A value that is null, unknown or of another kind reads as NULL, 0 or false. */

const TfValue *tf_get(const TfValue *value, const char *path);
const char *tf_get_string(const TfValue *value, const char *path);
/* As tf_get_string(), but "" is NULL too: SDKv2 stores "" for what is not set. */
const char *tf_get_nonempty(const TfValue *value, const char *path);
int64_t tf_get_int(const TfValue *value, const char *path);
double tf_get_double(const TfValue *value, const char *path);
bool tf_get_bool(const TfValue *value, const char *path);
/* The strings of a list, without its nulls and unknowns. Never NULL; the caller frees it. */
GStrv tf_get_strv(const TfValue *value, const char *path);

/* How many items a list has, or members an object. Members are in the order of their names. */
size_t tf_count(const TfValue *value, const char *path);
const TfValue *tf_item(const TfValue *value, const char *path, size_t index);
const char *tf_key(const TfValue *value, const char *path, size_t index);
/* For a map, whose keys may hold dots. */
const TfValue *tf_member(const TfValue *object, const char *key);
/* Tells a member that is null from one that is missing. */
bool tf_has_member(const TfValue *object, const char *key);

bool tf_is_null(const TfValue *value, const char *path);
bool tf_is_unknown(const TfValue *value, const char *path);
/* Nothing in it, at any depth, is unknown. */
bool tf_is_known(const TfValue *value, const char *path);
/* Null, "", 0, false, or a container with no items. */
bool tf_is_empty(const TfValue *value, const char *path);

/* Writing. Containers on the way are made where there is null or unknown: a list before an index,
 * else an object. A list grows to hold the index. Pointers into what is replaced become invalid. */

void tf_set(TfValue *value, const char *path, TfValue *item);
void tf_set_string(TfValue *value, const char *path, const char *text);
void tf_set_int(TfValue *value, const char *path, int64_t number);
void tf_set_bool(TfValue *value, const char *path, bool boolean);
void tf_set_strv(TfValue *value, const char *path, const char *const *texts);
void tf_set_unknown(TfValue *value, const char *path);
/* For a map, whose keys may hold dots. */
void tf_set_member(TfValue *object, const char *key, TfValue *item);
/* Takes the member out of an object, if it is there. Any other value stays as it is. */
void tf_remove_member(TfValue *object, const char *key);
/* Adds to the list at path, and returns the item, so that a new block can be filled in. */
TfValue *tf_append(TfValue *value, const char *path, TfValue *item);
/* tf_get() and tf_item() for a value that is to be changed. NULL if it is null or unknown. */
TfValue *tf_edit(TfValue *value, const char *path);
TfValue *tf_edit_item(TfValue *value, const char *path, size_t index);
