/* Plans a resource's new state. Terraform sends a proposal of its own, which is not used: it
 * matches blocks by position alone, and knows neither the defaults nor which values are equivalent.
 */
#include "terraform/plugin/planning.h"

#include "terraform/plugin/compare.h"
#include "terraform/plugin/outcome.h"
#include "terraform/plugin/validate.h"

/* What to plan for a computed attribute that the configuration does not set. */
typedef enum {
    COMPUTED_STAYS_NULL, /* null, since only the defaults are wanted */
    COMPUTED_FROM_PRIOR, /* the stored value */
    COMPUTED_AFRESH,     /* unknown, unless the row has TF_KEEPS_STATE */
} ComputedMode;

typedef struct {
    TfCall *call;
    bool like_sdkv2;
    ComputedMode computed;
} Planner;

static TfValue *plan_block(const Planner *planner, const TfAttribute *attributes,
                           const TfValue *config, const TfValue *prior, const char *path);

/* The blocks of a set have no position. So a configured block matches a stored one if planning it
 * against that one changes nothing. */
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

bool tf_plan_is_unset(const TfAttribute *attribute, const TfValue *config, bool like_sdkv2)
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

/* Tells whether a block sets at least one unknown, and nothing that is known. A computed member
 * that equals the stored one is overlooked, since `ignore_changes` may have put it there. */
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

/* Tells whether the number of blocks is still unknown. With TF_ALSO_ARGUMENT, a `dynamic` block
 * whose for_each is unknown arrives as one block that sets only unknowns. Planning that block would
 * promise Terraform that there is going to be exactly one. */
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

    if (attribute->flags & TF_COMPUTED && tf_plan_is_unset(attribute, wanted, planner->like_sdkv2))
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

    /* Something changes, so the update may change the computed values too. */
    tf_value_free(planned);
    planner.computed = COMPUTED_AFRESH;
    return plan_block(&planner, resource->attributes, call->config, call->prior, NULL);
}

TfValue *tf_config_with_defaults(TfCall *call, const TfAttribute *attributes)
{
    const Planner planner = { call, false, COMPUTED_STAYS_NULL };

    return plan_block(&planner, attributes, call->config, NULL, NULL);
}
