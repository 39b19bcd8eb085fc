/* Finds the changes in a plan that make Terraform replace the resource. */
#include "terraform/plugin/compare.h"
#include "terraform/plugin/outcome.h"
#include "terraform/plugin/planning.h"

/* The same attribute or block in the configuration, the prior state and the plan. */
typedef struct {
    const TfValue *config;
    const TfValue *prior;
    const TfValue *planned;
} ValueVersions;

static bool attribute_replaces(const TfAttribute *attribute, ValueVersions value, bool like_sdkv2,
                               bool inherited);

static ValueVersions versions_of_member(ValueVersions block, const char *name)
{
    return (ValueVersions){ tf_member(block.config, name), tf_member(block.prior, name),
                            tf_member(block.planned, name) };
}

static bool block_replaces(const TfAttribute *attributes, ValueVersions block, bool like_sdkv2,
                           bool inherited)
{
    for (const TfAttribute *row = attributes; row && row->name; row++) {
        if (attribute_replaces(row, versions_of_member(block, row->name), like_sdkv2, inherited))
            return true;
    }
    return false;
}

static bool blocks_replace(const TfAttribute *attribute, ValueVersions blocks, bool like_sdkv2,
                           bool inherited)
{
    const TfAttribute *attributes = attribute->type->attributes;

    for (size_t i = 0; i < tf_count(blocks.planned, NULL); i++) {
        const TfValue *planned = tf_item(blocks.planned, NULL, i);
        const ValueVersions block = { tf_find_matching_block(attribute, blocks.config, planned, i),
                                      tf_find_matching_block(attribute, blocks.prior, planned, i),
                                      planned };

        if (block_replaces(attributes, block, like_sdkv2, inherited))
            return true;
    }
    for (size_t i = 0; i < tf_count(blocks.prior, NULL); i++) {
        const ValueVersions removed = { .prior = tf_item(blocks.prior, NULL, i) };

        if (!tf_find_matching_block(attribute, blocks.planned, removed.prior, i) &&
            block_replaces(attributes, removed, like_sdkv2, inherited))
            return true;
    }
    return false;
}

/* Tells whether the attribute's change replaces the resource. `inherited` is set if a block around
 * the attribute has TF_REPLACES. */
static bool attribute_replaces(const TfAttribute *attribute, ValueVersions value, bool like_sdkv2,
                               bool inherited)
{
    const TfType *type = attribute->type;
    const bool flagged = inherited || attribute->flags & TF_REPLACES;
    const bool count_matters = flagged || attribute->flags & TF_COUNT_REPLACES;
    const bool unknown = tf_is_unknown(value.planned, NULL);

    /* A value that the provider is going to compute is no change that the user has asked for. */
    if (unknown && tf_plan_is_unset(attribute, value.config, like_sdkv2))
        return false;
    if (tf_same_attribute(attribute, value.prior, value.planned, like_sdkv2))
        return false;
    if (!tf_type_is_block(type))
        return flagged;

    if (type->kind == TF_TYPE_BLOCK) {
        return (count_matters && (unknown || !value.prior || !value.planned)) ||
               block_replaces(type->attributes, value, like_sdkv2, flagged);
    }
    if (count_matters && (unknown || tf_count(value.prior, NULL) != tf_count(value.planned, NULL)))
        return true;
    /* Blocks that are not known yet may differ in anything. */
    if (unknown)
        return block_replaces(type->attributes,
                              (ValueVersions){ value.config, NULL, value.planned }, like_sdkv2,
                              flagged);
    return blocks_replace(attribute, value, like_sdkv2, flagged);
}

/* Tells whether a path into the blocks means the same block before and after the change. If so, the
 * plan can mark the very attribute that forces the replacement, and not just the whole list. */
static bool blocks_match_by_position(const TfAttribute *attribute, ValueVersions value)
{
    return attribute->type->kind == TF_TYPE_BLOCK_LIST && !attribute->key &&
           tf_value_kind(value.planned) == TF_LIST &&
           tf_count(value.prior, NULL) == tf_count(value.planned, NULL);
}

static void find_replacements(TfCall *call, const TfAttribute *attributes, ValueVersions block,
                              const char *block_path, bool inherited)
{
    for (const TfAttribute *row = attributes; row && row->name; row++) {
        const ValueVersions value = versions_of_member(block, row->name);

        if (!attribute_replaces(row, value, call->resource->like_sdkv2, inherited))
            continue;

        const char *path = tf_path_to_member(call, block_path, row->name);
        if (!blocks_match_by_position(row, value)) {
            tf_require_replace(call, path);
            continue;
        }
        for (size_t i = 0; i < tf_count(value.planned, NULL); i++) {
            const ValueVersions item = { tf_item(value.config, NULL, i),
                                         tf_item(value.prior, NULL, i),
                                         tf_item(value.planned, NULL, i) };

            find_replacements(call, row->type->attributes, item, tf_path_to_item(call, path, i),
                              inherited || row->flags & TF_REPLACES);
        }
    }
}

void tf_plan_replacements(TfCall *call)
{
    const ValueVersions resource = { call->config, call->prior, call->state };

    if (call->prior)
        find_replacements(call, call->resource->attributes, resource, NULL, false);
}

bool tf_will_replace(const TfCall *call)
{
    const ValueVersions resource = { call->config, call->prior, call->state };

    if (!call->prior)
        return false;
    return call->outcome->replace_paths->len > 0 ||
           block_replaces(call->resource->attributes, resource, call->resource->like_sdkv2, false);
}
