/* The functions pick() and filter(), which apply a rule and guestip's ranking to any list of
 * addresses. */
#include "terraform/providers/guestip/provider.h"

/* Adds the strings in a value, at any depth of lists. Nulls are passed over. */
static bool flatten(const TfValue *value, GStrvBuilder *strings)
{
    const TfKind kind = tf_value_kind(value);

    if (kind == TF_STRING)
        g_strv_builder_add(strings, tf_get_string(value, NULL));
    for (size_t i = 0; kind == TF_LIST && i < tf_count(value, NULL); i++) {
        if (!flatten(tf_item(value, NULL, i), strings))
            return false;
    }
    return kind == TF_STRING || kind == TF_LIST || kind == TF_NULL;
}

static GStrv strings_of(TfCall *call, const char *parameter)
{
    g_autoptr(GStrvBuilder) strings = g_strv_builder_new();

    if (flatten(tf_get(call->config, parameter), strings))
        return g_strv_builder_end(strings);
    tf_error(call, parameter, "Invalid argument", "it must be a string or a list of strings");
    return NULL;
}

/* Returns the addresses that meet the rule, the best first, or NULL after reporting an error. */
static TfValue *usable_addresses(TfCall *call)
{
    g_auto(GStrv) addresses = strings_of(call, "addresses");
    g_auto(GStrv) blocks = addresses ? strings_of(call, "rule") : NULL;
    g_autoptr(GuestipError) problem = NULL;

    if (!blocks)
        return NULL;

    g_autofree char *rule = g_strjoinv(",", blocks);
    char **usable = guestip_filter((const char *const *)addresses, rule, &problem);
    if (!usable) {
        tf_error(call, "rule", "Invalid argument", "%s", guestip_error_get_message(problem));
        return NULL;
    }

    TfValue *list = tf_value_new_strv((const char *const *)usable);
    guestip_strings_free(usable);
    return list;
}

static bool filter(TfCall *call, GError **error)
{
    tf_set(call->state, "result", usable_addresses(call));
    return !tf_failed(call);
}

static bool pick(TfCall *call, GError **error)
{
    g_autoptr(TfValue) usable = usable_addresses(call);

    tf_set_string(call->state, "result", tf_get_string(usable, "0"));
    return !tf_failed(call);
}

static const TfAttribute parameters[] = {
    { "addresses", &tf_dynamic, TF_REQUIRED,
      .doc = "A list of addresses, or of lists of them at any depth. Each may have a `/PREFIX`. "
             "Nulls, and text that is no address, are passed over. A list of addresses does not "
             "show which are a container bridge's, so reject those in the rule, as with "
             "`!172.17.0.0/16`." },
    { "rule", &tf_dynamic, TF_REQUIRED,
      .doc = "One rule, for either family: a list of blocks such as `[\"private\", \"!link\"]`, or "
             "those joined by commas. The block `0.0.0.0` stands for IPv4, and `::` for IPv6." },
    { 0 },
};

const TfFunction pick_function = {
    .name = "pick",
    .doc = "The best of the addresses that meet a rule, or null if none does.",
    .parameters = parameters,
    .returns = &tf_string,
    .run = pick,
};

const TfFunction filter_function = {
    .name = "filter",
    .doc = "The addresses that meet a rule: in canonical form, each once, best first.",
    .parameters = parameters,
    .returns = &tf_string_list,
    .run = filter,
};
