/* Checks the rules in a NIC's block, and sets the results that every waiting resource has. */
#include "terraform/wait/attributes.h"

#include "terraform/wait/library-client.h"
#include "terraform/wait/rule-lists.h"
#include "util/input-limits.h"

const RuleList rule_lists[N_RULE_LISTS] = {
    { "wait_for_ipv4", "waited_for_ipv4", GUESTIP_FAMILY_IPV4 },
    { "wait_for_ipv6", "waited_for_ipv6", GUESTIP_FAMILY_IPV6 },
    { "wait_for_ip", "waited_for_ip", GUESTIP_FAMILY_EITHER },
};

static const TfAttribute interface_attributes[] = {
    { "name", &tf_string, .doc = "Its name in the guest, or null where the source does not tell." },
    { "mac", &tf_string, .doc = "In lower case, with colons; null if it has none." },
    { "nic", &tf_int, .doc = "The index of the NIC that it belongs to, or null." },
    { "addresses", &tf_string_list, .doc = "As reported, usable or not." },
    { "prefixes", TF_LIST_OF(&tf_int), .doc = "The prefix length of each address, or null." },
    { 0 },
};

const TfType result_interfaces_type = { TF_TYPE_LIST,
                                        .element = TF_OBJECT_OF(interface_attributes) };

static const TfAttribute result_attributes[] = { RESULT_ATTRIBUTES, { 0 } };

static bool validate_block(GuestipFamily family, const TfValue *value, GError **error)
{
    g_autoptr(GuestipRequest) request = guestip_request_new(GUESTIP_MODE_GET);
    g_autofree char *block = g_strdup(tf_get_string(value, NULL));
    g_autoptr(GuestipError) problem = NULL;

    /* The library would take an empty block for the empty rule, and one with a comma for several
     * blocks. */
    if (*g_strstrip(block) == '\0' || strchr(block, ',')) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                    "\"%s\" is not one block. Write each block as a string of its own, as in "
                    "[\"private\", \"!10.0.0.1\"]; the rule that takes any address is [].",
                    block);
        return false;
    }
    return guestip_request_add_rule(request, family, block, &problem) ||
           propagate_guestip_error(problem, error);
}

bool validate_ipv4_block(const TfValue *value, GError **error)
{
    return validate_block(GUESTIP_FAMILY_IPV4, value, error);
}

bool validate_ipv6_block(const TfValue *value, GError **error)
{
    return validate_block(GUESTIP_FAMILY_IPV6, value, error);
}

bool validate_ip_block(const TfValue *value, GError **error)
{
    return validate_block(GUESTIP_FAMILY_EITHER, value, error);
}

bool validate_time(const TfValue *value, GError **error)
{
    g_autoptr(GuestipError) problem = NULL;
    uint64_t milliseconds = 0;

    return guestip_parse_time(tf_get_string(value, NULL), &milliseconds, &problem) ||
           propagate_guestip_error(problem, error);
}

uint64_t milliseconds_in(const char *text)
{
    uint64_t milliseconds = 0;

    if (text)
        guestip_parse_time(text, &milliseconds, NULL);
    return milliseconds;
}

static void validate_rule(TfCall *call, const TfValue *rule, const char *path)
{
    bool has_null = !rule;

    for (size_t i = 0; i < tf_count(rule, NULL); i++)
        has_null = has_null || !tf_item(rule, NULL, i);
    if (has_null)
        tf_error(call, path, "Invalid rule", "Neither a rule nor a block can be null.");
    if (tf_count(rule, NULL) > MAX_BLOCKS)
        tf_error(call, path, "Invalid rule", "A rule has at most %d blocks.", MAX_BLOCKS);
}

bool validate_rules(TfCall *call, const TfValue *block)
{
    size_t n_rules = 0;

    for (size_t list = 0; list < N_RULE_LISTS; list++) {
        const TfValue *rules = tf_get(block, rule_lists[list].argument);
        const char *path = tf_path_in(call, block, rule_lists[list].argument);

        n_rules += tf_count(rules, NULL);
        if (n_rules > MAX_RULES)
            return tf_error(call, path, "Too many rules", "A NIC has at most %d rules.", MAX_RULES);
        for (size_t i = 0; i < tf_count(rules, NULL); i++)
            validate_rule(call, tf_item(rules, NULL, i), path);
    }
    return !tf_failed(call);
}

bool block_has_rule_lists(const TfValue *block)
{
    for (size_t list = 0; list < N_RULE_LISTS; list++) {
        if (!tf_is_null(block, rule_lists[list].argument))
            return true;
    }
    return false;
}

void results_set_unknown(TfValue *state)
{
    for (const TfAttribute *row = result_attributes; row->name; row++)
        tf_set_unknown(state, row->name);
}

void results_clear(TfValue *state)
{
    /* Only a wait reads host keys, and they still hold when the guest is off or has moved. */
    const bool has_host_keys = tf_count(state, "host_keys") > 0;

    for (const TfAttribute *row = result_attributes; row->name; row++) {
        if (!has_host_keys || !g_str_equal(row->name, "host_keys"))
            tf_set(state, row->name, row->type->element ? tf_value_new_list() : NULL);
    }
    tf_set_bool(state, "confirmed", false);
}

/* No other source knows the names of a guest's interfaces. */
bool results_are_from_agent(const TfValue *state)
{
    for (size_t i = 0; i < tf_count(state, "interfaces"); i++) {
        if (tf_get_string(tf_item(state, "interfaces", i), "name"))
            return true;
    }
    return false;
}
