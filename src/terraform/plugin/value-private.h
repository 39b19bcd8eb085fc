/* The layout of a TfValue, which only value.c, value-path.c and codec-msgpack.c may see. */
#pragma once

#include "terraform/plugin/value.h"

struct TfValue {
    TfKind kind;
    bool boolean;
    bool is_packed; /* The text is base64 of another provider's MessagePack, to be passed on. */
    bool whole;     /* The number is exactly `integer`. */
    int64_t integer;
    double real;
    char *text;       /* a string, or the decimal text that a number was made from */
    GPtrArray *items; /* the TfValues in a list or object, where NULL is null */
    GPtrArray *keys;  /* an object's member names, sorted, one for each item */
};

/* Gives the place where an object stores that member. A missing member is first added as null. */
TfValue **tf_value_member_slot(TfValue *object, const char *key);
