/* Builds and reads the criteria, which are what a request asks of a VM's addresses. */
#include "core/criteria.h"

#include "core/network-set.h"
#include "util/input-limits.h"
#include "util/reason.h"

#include <string.h>

static void condition_free(void *data)
{
    Condition *condition = data;
    g_free(condition->selector);
    g_ptr_array_unref(condition->rules);
    g_free(condition);
}

static void *copy_rule(const void *rule, void *data)
{
    return rule_ref((Rule *)rule);
}

static void *copy_condition(const void *original, void *data)
{
    Condition *copy = g_memdup2(original, sizeof(Condition));
    copy->selector = g_strdup(copy->selector);
    copy->rules = g_ptr_array_copy(copy->rules, copy_rule, NULL);
    return copy;
}

Criteria *criteria_new(void)
{
    Criteria *criteria = g_new0(Criteria, 1);
    criteria->conditions = g_ptr_array_new_with_free_func(condition_free);
    criteria->ignored = network_set_new();
    criteria->macs = g_array_new(false, false, sizeof(Mac));
    return criteria;
}

Criteria *criteria_copy(const Criteria *criteria)
{
    Criteria *copy = g_memdup2(criteria, sizeof *criteria);
    copy->conditions = g_ptr_array_copy(criteria->conditions, copy_condition, NULL);
    copy->ignored = g_array_copy(criteria->ignored);
    copy->macs = g_array_copy(criteria->macs);
    return copy;
}

void criteria_free(Criteria *criteria)
{
    g_ptr_array_unref(criteria->conditions);
    g_array_unref(criteria->ignored);
    g_array_unref(criteria->macs);
    g_free(criteria);
}

static bool parse_selector(const char *text, Condition *condition, GError **error)
{
    guint64 index = 0;

    if (*text == '\0')
        return refuse_usage(error, text, "is not any, all, an index, a MAC or an interface's name");

    if (strcmp(text, "any") == 0) {
        condition->kind = SELECT_ANY;
    } else if (strcmp(text, "all") == 0) {
        condition->kind = SELECT_ALL;
    } else if (text[strspn(text, "0123456789")] == '\0') {
        if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &index, NULL))
            return refuse_usage(error, text, "is too large for the index of a NIC");
        condition->kind = SELECT_INDEX;
        condition->index = (int)index;
    } else {
        condition->kind = mac_parse(text, &condition->mac) ? SELECT_MAC : SELECT_NAME;
    }
    return true;
}

bool criteria_add_condition(Criteria *criteria, const char *selector, GError **error)
{
    Condition condition = { 0 };
    if (!parse_selector(selector, &condition, error))
        return false;

    condition.selector = g_utf8_make_valid(selector, -1);
    condition.rules = g_ptr_array_new_with_free_func(rule_unref);
    g_ptr_array_add(criteria->conditions, g_memdup2(&condition, sizeof condition));
    return true;
}

static GPtrArray *latest_rules(const Criteria *criteria)
{
    const GPtrArray *conditions = criteria->conditions;
    return conditions->len ? ((Condition *)conditions->pdata[conditions->len - 1])->rules : NULL;
}

bool criteria_add_rule(Criteria *criteria, Family family, const char *text, GError **error)
{
    const GPtrArray *earlier = latest_rules(criteria);
    if (earlier && earlier->len == MAX_RULES) {
        g_set_error(error, USAGE_ERROR, 0, "a condition has more than the limit of %d rules",
                    MAX_RULES);
        return false;
    }

    Rule *rule = rule_parse(family, text, earlier, error);
    if (!rule)
        return false;

    if (!earlier)
        criteria_add_condition(criteria, "any", NULL);
    g_ptr_array_add(latest_rules(criteria), rule);
    return true;
}

bool criteria_add_ignored(Criteria *criteria, const char *blocks, GError **error)
{
    if (strchr(blocks, '!'))
        return refuse_usage(error, blocks, "has a '!', but must list the addresses to ignore");

    g_autoptr(Rule) rule = rule_parse(FAMILY_EITHER, blocks, NULL, error);
    if (!rule)
        return false;
    if (rule->accepted->len == 0)
        return refuse_usage(error, blocks, "lists no address to ignore");

    network_set_add_all(criteria->ignored, rule->accepted);
    return true;
}

bool criteria_add_mac(Criteria *criteria, const char *text, GError **error)
{
    Mac mac;
    if (!mac_parse(text, &mac))
        return refuse_usage(error, text, "is not a MAC address, such as 52:54:00:2e:06:6f");
    if (mac_is_zero(&mac))
        return refuse_usage(error, text, "is what loopback and tunnels report, and no NIC's MAC");

    for (guint i = 0; i < criteria->macs->len; i++) {
        if (mac_equal(&g_array_index(criteria->macs, Mac, i), &mac))
            return true;
    }
    g_array_append_val(criteria->macs, mac);
    return true;
}

static TopicSet source_named(const char *name)
{
    for (int source = FIRST_SOURCE; source <= LAST_SOURCE; source++) {
        if (g_ascii_strcasecmp(name, topic_name(source)) == 0)
            return TOPIC_BIT(source);
    }
    return 0;
}

bool criteria_add_sources(Criteria *criteria, const char *names, GError **error)
{
    static const char problem[] = "is not a source: agent, lease, neighbour or wire";
    g_auto(GStrv) list = g_strsplit(names, ",", -1);
    TopicSet sources = 0;

    for (char **name = list; *name; name++) {
        const TopicSet source = source_named(g_strstrip(*name));
        if (!source)
            return refuse_usage(error, *name, problem);
        sources |= source;
    }
    if (!sources)
        return refuse_usage(error, names, problem);

    criteria->sources |= sources;
    return true;
}

guint criteria_n_conditions(const Criteria *criteria)
{
    return MAX(criteria->conditions->len, 1);
}

const Condition *criteria_condition(const Criteria *criteria, guint index)
{
    static GPtrArray no_rules;
    static const Condition default_condition = { SELECT_ANY, "any", .rules = &no_rules };

    return criteria->conditions->len ? criteria->conditions->pdata[index] : &default_condition;
}

const GPtrArray *condition_rules(const Condition *condition)
{
    return condition->rules->len ? condition->rules : criteria_not_link_local_rules(FAMILY_IPV4);
}

bool criteria_allow_second_best(const Criteria *criteria, const Condition *condition)
{
    if (criteria->second_best == SECOND_BEST_IF_NO_CONDITION)
        return criteria->conditions->len == 0;
    return criteria->second_best == SECOND_BEST_ALLOWED && condition->rules->len == 0 &&
           condition->kind != SELECT_ALL;
}

bool criteria_names_alias(const Criteria *criteria)
{
    for (guint i = 0; i < criteria->conditions->len; i++) {
        const Condition *condition = criteria->conditions->pdata[i];
        if (condition->kind == SELECT_NAME && strchr(condition->selector, ':'))
            return true;
    }
    return false;
}

bool criteria_take_ipv6(const Criteria *criteria)
{
    for (guint i = 0; i < criteria_n_conditions(criteria); i++) {
        const GPtrArray *rules = condition_rules(criteria_condition(criteria, i));
        for (guint j = 0; j < rules->len; j++) {
            if (rule_takes_family(rules->pdata[j], FAMILY_IPV6))
                return true;
        }
    }
    return false;
}

TopicSet criteria_topics(const Criteria *criteria)
{
    TopicSet topics = TOPIC_BIT(TOPIC_MACHINE);

    topics |= criteria->sources ? criteria->sources : ALL_SOURCES;
    if (criteria->routable)
        topics |= TOPIC_BIT(TOPIC_ROUTES);
    if (criteria->cloud_init)
        topics |= TOPIC_BIT(TOPIC_CLOUD_INIT);
    return topics;
}

const GPtrArray *criteria_not_link_local_rules(Family family)
{
    static GMutex lock;
    static GPtrArray *lists[2];
    GPtrArray **list = &lists[family == FAMILY_IPV6];

    g_mutex_lock(&lock);
    if (!*list) {
        *list = g_ptr_array_new();
        g_ptr_array_add(*list, rule_parse(family, "!link", NULL, NULL));
    }
    g_mutex_unlock(&lock);
    return *list;
}
