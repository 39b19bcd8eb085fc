/* Plans a change to a VM. The upstream provider makes the plan, and the front decides whether a
 * wait will follow the change. */
#include "terraform/providers/front/front-methods.h"
#include "terraform/providers/front/waiting.h"

/* HashiCorp's SDK turns null into "", 0 or [] and back, with no change at the hypervisor. */
static bool mean_the_same(const TfValue *a, const TfValue *b)
{
    if (tf_is_empty(a, NULL) && tf_is_empty(b, NULL))
        return true;
    if (tf_count(a, NULL) == 0 || tf_count(a, NULL) != tf_count(b, NULL))
        return tf_value_equal(a, b);

    for (size_t i = 0; i < tf_count(a, NULL); i++) {
        if (g_strcmp0(tf_key(a, NULL, i), tf_key(b, NULL, i)) != 0 ||
            !mean_the_same(tf_item(a, NULL, i), tf_item(b, NULL, i)))
            return false;
    }
    return true;
}

static bool leaves_addresses_alone(const FrontedResource *resource, const char *name)
{
    for (const char *const *pattern = resource->unrelated_to_addresses; *pattern; pattern++) {
        if (g_pattern_match_simple(*pattern, name))
            return true;
    }
    return false;
}

/* Tells whether the planned change may restart the VM or give it other addresses. Neither value has
 * the additions. */
static bool may_change_addresses(const FrontedResource *resource, const TfValue *prior,
                                 const TfValue *planned)
{
    for (size_t i = 0; i < tf_count(planned, NULL); i++) {
        const char *name = tf_key(planned, NULL, i);

        if (!leaves_addresses_alone(resource, name) &&
            !mean_the_same(tf_member(prior, name), tf_member(planned, name)))
            return true;
    }
    return false;
}

static bool rules_change(FrontRequest *request, const TfValue *prior, const TfValue *planned)
{
    g_autoptr(TfValue) before = additions_extract(request->additions, prior);
    g_autoptr(TfValue) after = additions_extract(request->additions, planned);

    return !tf_value_equal(before, after);
}

/* A value that is planned as known has to be the same after the apply. So everything that a wait
 * may change is planned as unknown. The apply tells from that whether it has to wait. */
static void plan_a_wait(const FrontedResource *resource, const TfValue *config, TfValue *planned)
{
    results_set_unknown(planned);
    for (const char *const *output = resource->outputs; *output; output++) {
        if (tf_has_member(planned, *output) && tf_is_null(config, *output))
            tf_set_unknown(planned, *output);
    }
}

static void complete_plan(FrontRequest *request, const TfValue *prior, const TfValue *config,
                          TfValue *planned)
{
    const bool may_change =
        !prior ||
        may_change_addresses(request->resource, front_request_strip(request, prior), planned);

    additions_insert(request->additions, planned, config, prior);
    if (!may_change && !rules_change(request, prior, planned))
        return;
    plan_a_wait(request->resource, config, planned);
    if (tf_is_known(config, NULL))
        waiting_check(request, planned);
}

GBytes *front_plan(FrontRequest *request, GError **error)
{
    Pb__ChangeRequest *message =
        front_request_unpack(request, &pb__change_request__descriptor, error);
    TfValue *prior = NULL;
    TfValue *proposed = NULL;
    TfValue *config = NULL;
    TfValue *planned = NULL;

    if (!message || !front_request_decode(request, message->prior, &prior, error) ||
        !front_request_decode(request, message->planned, &proposed, error) ||
        !front_request_decode(request, message->config, &config, error))
        return NULL;
    message->prior = front_request_encode(request, front_request_strip(request, prior));
    message->planned = front_request_encode(request, front_request_strip(request, proposed));
    message->config = front_request_encode(request, front_request_strip(request, config));

    Pb__PlanReply *reply =
        front_request_call(request, NULL, message, &pb__plan_reply__descriptor, error);
    if (!reply || !front_request_decode(request, reply->planned, &planned, error))
        return NULL;
    if (planned) {
        complete_plan(request, prior, config, planned);
        reply->planned = front_request_encode(request, planned);
    }
    front_request_add_diagnostics(request, &reply->diagnostics, &reply->n_diagnostics);
    return message_pack(reply);
}
