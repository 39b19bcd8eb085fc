/* Takes the front's attributes out of values, and puts them back. */
#include "terraform/providers/front/additions.h"

#include "terraform/plugin/compare.h"
#include "terraform/plugin/state-shape.h"
#include "terraform/wait/attributes.h"

const char additions_upstream_mark;
const TfAttribute additions_for_nic[] = { RULE_ATTRIBUTES(0), { 0 } };

bool additions_row_is_upstream(const TfAttribute *row)
{
    return row->data == &additions_upstream_mark;
}

bool additions_are_in(const TfAttribute *rows, const TfValue *value)
{
    for (const TfAttribute *row = rows; row && row->name; row++) {
        if (!tf_has_member(value, row->name))
            return false;
    }
    return true;
}

static void remove_from(const TfAttribute *rows, TfValue *object)
{
    for (const TfAttribute *row = rows; object && row && row->name; row++) {
        if (!additions_row_is_upstream(row)) {
            tf_remove_member(object, row->name);
        } else if (row->type->kind == TF_TYPE_BLOCK) {
            remove_from(row->type->attributes, tf_edit(object, row->name));
        } else {
            for (size_t i = 0; i < tf_count(object, row->name); i++)
                remove_from(row->type->attributes, tf_edit_item(object, row->name, i));
        }
    }
}

TfValue *additions_strip(const TfAttribute *rows, const TfValue *value)
{
    TfValue *copy = tf_value_copy(value);

    remove_from(rows, copy);
    return copy;
}

/* Finds the item of `list` that stands for the same NIC as `item`, which is number `index` of
 * another list. Some versions of a provider lack the key, and then the position decides. */
static const TfValue *find_matching_nic(const TfAttribute *row, const TfValue *list,
                                        const TfValue *item, size_t index)
{
    const bool has_key = row->key && tf_get(item, row->key) && tf_is_known(item, row->key);

    return has_key && tf_is_known(list, NULL) ? tf_find_matching_block(row, list, item, index)
                                              : tf_item(list, NULL, index);
}

static void insert_into_list(const TfAttribute *row, TfValue *list, const TfValue *arguments)
{
    for (size_t i = 0; i < tf_count(list, NULL); i++) {
        TfValue *item = tf_edit_item(list, NULL, i);

        additions_insert(row->type->attributes, item, find_matching_nic(row, arguments, item, i),
                         NULL);
    }
}

void additions_insert(const TfAttribute *rows, TfValue *value, const TfValue *arguments,
                      const TfValue *results)
{
    if (tf_value_kind(value) != TF_OBJECT)
        return;

    for (const TfAttribute *row = rows; row && row->name; row++) {
        const TfValue *source =
            tf_member(row->flags & TF_COMPUTED ? results : arguments, row->name);

        if (!additions_row_is_upstream(row))
            tf_set_member(value, row->name, tf_conform(row->type, source, TF_CONFORM_PLAN));
        else if (row->type->kind == TF_TYPE_BLOCK)
            additions_insert(row->type->attributes, tf_edit(value, row->name), source, NULL);
        else
            insert_into_list(row, tf_edit(value, row->name), source);
    }
}

TfValue *additions_extract(const TfAttribute *rows, const TfValue *value)
{
    TfValue *extract = tf_conform(TF_BLOCK(rows), value, TF_CONFORM_PLAN);

    for (const TfAttribute *row = rows; row->name; row++) {
        if (row->flags & TF_COMPUTED)
            tf_remove_member(extract, row->name);
    }
    return extract;
}
