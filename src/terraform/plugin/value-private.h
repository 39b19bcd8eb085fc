/* The inside of a value, shared by value.c and value-path.c. */
#pragma once

#include "terraform/plugin/value.h"

struct TfValue {
    TfKind kind;
    bool boolean;
    bool is_packed; /* the string is MessagePack that we only pass on, in base64 */
    bool whole;     /* the number is exactly `integer` */
    int64_t integer;
    double real;
    char *text;       /* of a string, or of a number that came as decimal text */
    GPtrArray *items; /* of TfValue, or NULL for null; in a list or object */
    GPtrArray *keys;  /* of an object: sorted, one for each item */
};

/* Where an object stores that member. A missing one is added, as null. */
TfValue **tf_value_member_slot(TfValue *object, const char *key);
