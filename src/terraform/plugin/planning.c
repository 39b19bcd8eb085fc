/* Planning. Terraform's own proposal is not used: it pairs blocks by position alone, and knows
 * neither defaults nor equivalent spellings. */
#include "terraform/plugin/planning.h"

#include "terraform/plugin/compare.h"
#include "terraform/plugin/outcome.h"
#include "terraform/plugin/validate.h"

typedef enum {
    COMPUTED_STAYS_NULL, /* only defaults are wanted */
    COMPUTED_FROM_PRIOR,
    COMPUTED_AFRESH, /* from prior only if it keeps its state */
} ComputedMode;

typedef struct {
    TfCall *call;
    bool like_sdkv2;
    ComputedMode computed;
} Planner;

static TfValue *plan_block(const Planner *planner, const TfAttribute *attributes,
                           const TfValue *config, const TfValue *prior, const char *path);

/* A set's blocks have no position, so a block's stored_block is one that it would leave as it is.
 */
static const TfValue *find_matching_block_in_set(const Planner *planner,
                                                 const TfAttribute *attributes,
                                                 const TfValue *config, const TfValue *stored)
{
    g_autoptr(TfCall) unreported = tf_call_new(NULL, NULL, NULL, NULL);
    const Planner trial = { unreported, planner->like_sdkv2, COMPUTED_FROM_PRIOR };

    for (size_t i = 0; i < tf_count(stored, NULL); i++) {
        const TfValue *candidate = tf_item(stored, NULL, i);
        g_autoptr(TfValue) planned = plan_block(&trial, attributes, config, candidate, NULL);

        if (tf_same(TF_BLOCK(attributes), candidate, planned, planner->like_sdkv2))
            return candidate;
    }
    return NULL;
}

static TfValue *plan_blocks(const Planner *planner, const TfAttribute *attribute,
                            const TfValue *config, const TfValue *stored, const char *path)
{
    const TfAttribute *attributes = attribute->type->attributes;

    if (attribute->type->kind == TF_TYPE_BLOCK)
        return plan_block(planner, attributes, config, stored, path);

    TfValue *planned = tf_value_new_list();
    for (size_t i = 0; i < tf_count(config, NULL); i++) {
        const TfValue *block = tf_item(config, NULL, i);
        const TfValue *stored_block =
            attribute->type->kind == TF_TYPE_BLOCK_SET
                ? find_matching_block_in_set(planner, attributes, block, stored)
                : tf_find_matching_block(attribute, stored, block, i);

        tf_append(planned, NULL,
                  plan_block(planner, attributes, block, stored_block,
                             tf_path_to_item(planner->call, path, i)));
    }
    return planned;
}

/* Whether the configuration leaves a computed attribute to us. For SDKv2, "" does that too. */
static bool is_unset(const TfAttribute *attribute, const TfValue *config, bool like_sdkv2)
{
    if (tf_attribute_is_only_block(attribute) && tf_value_kind(config) == TF_LIST)
        return tf_count(config, NULL) == 0;
    return !config || (like_sdkv2 && g_strcmp0(tf_get_string(config, NULL), "") == 0);
}

static TfValue *plan_computed(const Planner *planner, const TfAttribute *attribute,
                              const TfValue *prior)
{
    const bool stays =
        planner->computed == COMPUTED_FROM_PRIOR || attribute->flags & TF_KEEPS_STATE;

    if (planner->computed == COMPUTED_STAYS_NULL)
        return NULL;
    if (prior && stays)
        return tf_value_copy(tf_member(prior, attribute->name));
    return tf_value_new_unknown();
}

/* A computed member that is as stored does not count: ignore_changes may have put it there. */
static bool sets_only_unknowns(const TfAttribute *attributes, const TfValue *block,
                               const TfValue *stored)
{
    for (const TfAttribute *row = attributes; row->name; row++) {
        const TfValue *member = tf_member(block, row->name);
        const bool may_be_ignored =
            row->flags & TF_COMPUTED && tf_value_equal(member, tf_member(stored, row->name));

        if (member && !tf_is_unknown(member, NULL) && !may_be_ignored)
            return false;
    }
    return !tf_is_known(block, NULL);
}

/* Where blocks are an argument, a dynamic one whose for_each is not known yet arrives as one block
 * that sets only unknowns. Planning that one would promise how many there are going to be. */
static bool has_unknown_count(const TfAttribute *attribute, const TfValue *config,
                              const TfValue *stored)
{
    for (size_t i = 0; attribute->flags & TF_ALSO_ARGUMENT && i < tf_count(config, NULL); i++) {
        if (sets_only_unknowns(attribute->type->attributes, tf_item(config, NULL, i),
                               tf_item(stored, NULL, i)))
            return true;
    }
    return false;
}

static TfValue *plan_attribute(const Planner *planner, const TfAttribute *attribute,
                               const TfValue *config, const TfValue *prior, const char *path)
{
    const TfValue *stored = tf_member(prior, attribute->name);
    const bool is_block = tf_type_is_block(attribute->type);
    g_autoptr(TfValue) wanted = NULL;

    if (tf_is_unknown(config, NULL) || has_unknown_count(attribute, config, stored))
        return tf_value_new_unknown();

    if (is_block && config)
        wanted = plan_blocks(planner, attribute, config, stored, path);
    else
        wanted = config ? tf_value_copy(config)
                        : tf_attribute_from_env_or_default(planner->call, attribute, path);

    if (attribute->flags & TF_COMPUTED && is_unset(attribute, wanted, planner->like_sdkv2))
        return plan_computed(planner, attribute, prior);
    if (prior && tf_same_attribute(attribute, stored, wanted, planner->like_sdkv2))
        return tf_value_copy(stored);
    return g_steal_pointer(&wanted);
}

static TfValue *plan_block(const Planner *planner, const TfAttribute *attributes,
                           const TfValue *config, const TfValue *prior, const char *path)
{
    if (tf_value_kind(config) != TF_OBJECT)
        return tf_value_copy(config);

    TfValue *planned = tf_value_new_object();
    for (const TfAttribute *row = attributes; row && row->name; row++) {
        tf_set_member(planned, row->name,
                      plan_attribute(planner, row, tf_member(config, row->name), prior,
                                     tf_path_to_member(planner->call, path, row->name)));
    }
    return planned;
}

TfValue *tf_plan_from_table(TfCall *call)
{
    const TfResource *resource = call->resource;
    Planner planner = { call, resource->like_sdkv2, COMPUTED_FROM_PRIOR };
    TfValue *planned = plan_block(&planner, resource->attributes, call->config, call->prior, NULL);

    if (!call->prior || resource->like_sdkv2 || tf_failed(call) ||
        tf_same(TF_BLOCK(resource->attributes), call->prior, planned, false))
        return planned;

    tf_value_free(planned);
    planner.computed = COMPUTED_AFRESH;
    return plan_block(&planner, resource->attributes, call->config, call->prior, NULL);
}

TfValue *tf_config_with_defaults(TfCall *call, const TfAttribute *attributes)
{
    const Planner planner = { call, false, COMPUTED_STAYS_NULL };

    return plan_block(&planner, attributes, call->config, NULL, NULL);
}

/* One place in the resource, in its three versions. */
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

/* `inherited`: a block around this attribute has TF_REPLACES. */
static bool attribute_replaces(const TfAttribute *attribute, ValueVersions value, bool like_sdkv2,
                               bool inherited)
{
    const TfType *type = attribute->type;
    const bool flagged = inherited || attribute->flags & TF_REPLACES;
    const bool count_matters = flagged || attribute->flags & TF_COUNT_REPLACES;
    const bool unknown = tf_is_unknown(value.planned, NULL);

    /* What we are going to compute ourselves is no change that the user asked for. */
    if (unknown && is_unset(attribute, value.config, like_sdkv2))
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

/* Whether the blocks pair up by position, so that a path into them means the same before and
 * after. If so, the plan can mark the very attribute that forces the replacement. */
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
