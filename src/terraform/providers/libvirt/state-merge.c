/* Copying values into a resource's state. */
#include "terraform/providers/libvirt/state-merge.h"

static bool is_blank(const TfValue *value)
{
    return tf_is_unknown(value, NULL) || tf_is_null(value, NULL) ||
           (tf_value_kind(value) == TF_STRING && tf_is_empty(value, NULL));
}

void state_merge(TfValue *stored, const TfValue *seen, bool only_blanks)
{
    for (size_t i = 0; i < tf_count(seen, NULL); i++) {
        const char *name = tf_key(seen, NULL, i);

        if (!only_blanks || is_blank(tf_get(stored, name)))
            copy_at(stored, seen, name);
    }
}

void copy_at(TfValue *to, const TfValue *from, const char *path)
{
    tf_set(to, path, tf_value_copy(tf_get(from, path)));
}
