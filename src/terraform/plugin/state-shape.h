/* Terraform accepts a state only if it has exactly the members and types of the schema. These
 * functions give that shape to what a handler has set or an older release has stored. */
#pragma once

#include "terraform/plugin/tables.h"

typedef enum {
    TF_CONFORM_PLAN,   /* Unknowns stay. */
    TF_CONFORM_STATE,  /* Unknowns become null. */
    TF_CONFORM_STORED, /* Unknowns become null, and missing attributes get their defaults. */
} TfConformMode;

/* Gives a copy of the value with exactly the type's shape. Strings, numbers and bools convert into
 * each other as they do in Terraform's language. Anything else of the wrong type becomes null. */
TfValue *tf_conform(const TfType *type, const TfValue *value, TfConformMode mode);

/* Puts back each value of `before` that means the same as its new one in `state`. For example, a
 * MAC that the user wrote in upper case stays so, though the hypervisor reports it in lower case.
 */
void tf_keep_equivalent_values(const TfAttribute *attributes, const TfValue *before, TfValue *state,
                               bool like_sdkv2);
