/* Bringing what a handler or an older release has left into the shape that Terraform demands. */
#pragma once

#include "terraform/plugin/tables.h"

typedef enum {
    TF_CONFORM_PLAN,   /* unknowns stay */
    TF_CONFORM_STATE,  /* unknowns become null */
    TF_CONFORM_STORED, /* and attributes that are missing get their defaults */
} TfConformMode;

/* A copy with exactly the type's shape. Strings, numbers and bools convert into each other as in
 * Terraform's language; anything else of the wrong shape becomes null. */
TfValue *tf_conform(const TfType *type, const TfValue *value, TfConformMode mode);

/* Wherever `state` says the same as `before` in other words, puts the earlier words back. */
void tf_keep_equivalent_values(const TfAttribute *attributes, const TfValue *before, TfValue *state,
                               bool like_sdkv2);
