/* Parses rules, and tests addresses against them. */
#include "core/rule.h"

#include "core/network-set.h"
#include "util/input-limits.h"
#include "util/reason.h"
#include "util/text.h"

#include <string.h>

static const struct {
    const char *word;
    Address network;
} words[] = {
    { "any", { FAMILY_IPV4, 0, { 0 } } },
    { "any", { FAMILY_IPV6, 0, { 0 } } },
    { "private", { FAMILY_IPV4, 8, { 10 } } },
    { "private", { FAMILY_IPV4, 12, { 172, 16 } } },
    { "private", { FAMILY_IPV4, 16, { 192, 168 } } },
    { "private", { FAMILY_IPV6, 7, { 0xfc } } },
    { "link", { FAMILY_IPV4, 16, { 169, 254 } } },
    { "link", { FAMILY_IPV6, 10, { 0xfe, 0x80 } } },
};

static void rule_clear(void *data)
{
    Rule *rule = data;
    g_free(rule->text);
    g_array_unref(rule->accepted);
    g_array_unref(rule->rejected);
}

Rule *rule_ref(Rule *rule)
{
    return g_atomic_rc_box_acquire(rule);
}

void rule_unref(void *rule)
{
    g_atomic_rc_box_release_full(rule, rule_clear);
}

bool rule_takes_family(const Rule *rule, Family family)
{
    return rule->family == FAMILY_EITHER || rule->family == family;
}

bool rule_accepts(const Rule *rule, const Address *address)
{
    return rule_takes_family(rule, address->family) &&
           (rule->accepted->len == 0 || network_set_contains(rule->accepted, address)) &&
           !network_set_contains(rule->rejected, address);
}

static bool add_word(const Rule *rule, GArray *set, const char *word)
{
    bool known = false;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(word, words[i].word) == 0 &&
            rule_takes_family(rule, words[i].network.family)) {
            network_set_add(set, &words[i].network);
            known = true;
        }
    }
    return known;
}

/* This is stricter than address_parse(), which forgives a guest a bad prefix: a user's slip must be
 * an error. "0.0.0.0" and "::" with no prefix stand for their whole family. */
static bool parse_network(const char *text, Address *network)
{
    if (!address_parse(text, network) || (network->family == FAMILY_IPV4 && strchr(text, '%')))
        return false;

    const char *slash = strchr(text, '/');
    if (slash)
        return g_ascii_string_to_unsigned(slash + 1, 10, 0, address_bits(network), NULL, NULL);

    const Address unspecified = { network->family, 0, { 0 } };
    if (address_equal(network, &unspecified))
        network->prefix = 0;
    return true;
}

static bool add_block(Rule *rule, const char *block, const GPtrArray *earlier, GError **error)
{
    const bool rejects = block[0] == '!';
    const char *body = rejects ? block + 1 + strspn(block + 1, " \t") : block;
    GArray *set = rejects ? rule->rejected : rule->accepted;

    if (rejects && strcmp(body, "*") == 0) {
        for (guint i = 0; earlier && i < earlier->len; i++)
            network_set_add_all(set, ((const Rule *)earlier->pdata[i])->accepted);
        return true;
    }
    if (add_word(rule, set, body))
        return true;

    Address network;
    if (!parse_network(body, &network))
        return refuse_usage(error, block,
                            "is not an address, a network such as 10.0.0.0/8, any, private or "
                            "link, nor one of those after a '!'");
    if (!rule_takes_family(rule, network.family))
        return refuse_usage(error, block,
                            network.family == FAMILY_IPV4 ? "is IPv4, in a rule for IPv6"
                                                          : "is IPv6, in a rule for IPv4");
    network_set_add(set, &network);
    return true;
}

Rule *rule_parse(Family family, const char *text, const GPtrArray *earlier, GError **error)
{
    g_autoptr(Rule) rule = g_atomic_rc_box_new0(Rule);
    rule->family = family;
    rule->text = text_trimmed(text);
    rule->accepted = network_set_new();
    rule->rejected = network_set_new();

    g_auto(GStrv) blocks = g_strsplit(rule->text, ",", MAX_BLOCKS + 1);
    if (g_strv_length(blocks) > MAX_BLOCKS) {
        g_set_error(error, USAGE_ERROR, 0, "a rule has more than the limit of %d blocks",
                    MAX_BLOCKS);
        return NULL;
    }

    for (char **block = blocks; *block; block++) {
        if (*g_strstrip(*block) == '\0') {
            refuse_usage(error, text, "has an empty block");
            return NULL;
        }
        if (!add_block(rule, *block, earlier, error))
            return NULL;
    }
    return g_steal_pointer(&rule);
}
