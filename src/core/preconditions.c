/* What stands in a VM's way whatever its addresses are. */
#include "core/preconditions.h"

#include "util/reason.h"

static bool is_running(const Evidence *evidence)
{
    const Observation *machine = evidence->looks[TOPIC_MACHINE].seen;
    return machine && machine->state == VM_STATE_RUNNING;
}

static bool source_may_report(const Criteria *criteria, const Evidence *evidence, Topic source)
{
    return criteria_topics(criteria) & evidence->offered & TOPIC_BIT(source) &&
           !error_is(evidence->looks[source].error, REASON_NO_SOURCE);
}

static GError *find_refusal(const Evidence *evidence)
{
    for (int topic = 0; topic < N_TOPICS; topic++) {
        const GError *error = evidence->looks[topic].error;
        if (error_is_refusal(error) || error_is(error, REASON_CLOUD_INIT_FAILED))
            return g_error_copy(error);
    }
    return NULL;
}

static GError *copy_as_unsupported(const GError *error)
{
    GError *copy = g_error_copy(error);
    copy->code = REASON_UNSUPPORTED;
    return copy;
}

/* For a problem that cannot be described without naming an option. */
static GError *advice_alone(Reason reason, AdviceKind advice)
{
    return error_advise(g_error_new_literal(REASON_ERROR, (int)reason, ""), advice, NULL);
}

/* For an option that rests on a topic of its own. */
static GError *find_untellable(const Criteria *criteria, const Evidence *evidence, Topic topic,
                               const char *question)
{
    const GError *error = evidence->looks[topic].error;

    if (!(criteria_topics(criteria) & TOPIC_BIT(topic)))
        return NULL;
    if (!(evidence->offered & TOPIC_BIT(topic)))
        return error_advise(
            g_error_new(REASON_ERROR, REASON_UNSUPPORTED, "Nothing here can tell %s.", question),
            ADVICE_PORT_OR_SETTLE_INSTEAD, NULL);
    if (!error_is(error, REASON_UNSUPPORTED) && !error_is(error, REASON_NO_SOURCE))
        return NULL;

    GError *unsupported = copy_as_unsupported(error);
    g_prefix_error(&unsupported, "Nothing can tell %s. ", question);
    return unsupported;
}

static GError *find_lack_of_sources(const Criteria *criteria, const Evidence *evidence)
{
    for (int source = FIRST_SOURCE; source <= LAST_SOURCE; source++) {
        if (source_may_report(criteria, evidence, source))
            return NULL;
    }
    for (int source = FIRST_SOURCE; source <= LAST_SOURCE; source++) {
        if (evidence->looks[source].error)
            return g_error_copy(evidence->looks[source].error);
    }
    return advice_alone(REASON_NO_SOURCE, ADVICE_ALLOW_AGENT);
}

static GError *no_such_index(const Condition *condition, const Guest *guest)
{
    g_autoptr(GString) indexes = g_string_new(NULL);
    for (guint i = 0; i < guest->nics->len; i++) {
        const Group *nic = guest->nics->pdata[i];
        g_string_append_printf(indexes, "%s%d", i ? ", " : "", nic->index);
    }
    return error_advise(
        g_error_new(REASON_ERROR, REASON_NO_SUCH_NIC, "The VM has no NIC %d.", condition->index),
        ADVICE_SELECT_EXISTING_INDEX, indexes->str);
}

static GError *find_hopeless_selector(const Criteria *criteria, const Evidence *evidence,
                                      const Guest *guest)
{
    const bool names_are_known =
        !evidence->unnamed_interfaces && source_may_report(criteria, evidence, TOPIC_AGENT);

    for (guint i = 0; i < criteria_n_conditions(criteria); i++) {
        const Condition *condition = criteria_condition(criteria, i);
        if (condition->kind == SELECT_INDEX && guest->nics_are_listed &&
            !guest_nic(guest, condition->index))
            return no_such_index(condition, guest);
        if (condition->kind == SELECT_NAME && !names_are_known)
            return error_advise(
                g_error_new(REASON_ERROR, REASON_UNSUPPORTED,
                            "No source here knows the guest's interface names, such as '%s'.",
                            condition->selector),
                ADVICE_SELECT_BY_INDEX_OR_MAC, NULL);
    }
    return NULL;
}

/* A route names its interface, and so does no source but the agent. */
static GError *find_unplaceable_routes(const Criteria *criteria, const Evidence *evidence)
{
    const GError *error = evidence->looks[TOPIC_AGENT].error;

    if (!criteria->routable || source_may_report(criteria, evidence, TOPIC_AGENT))
        return NULL;

    GError *unsupported = error ? copy_as_unsupported(error)
                                : advice_alone(REASON_UNSUPPORTED, ADVICE_ALLOW_AGENT_FOR_ROUTES);
    g_prefix_error(&unsupported, "Only the guest agent can tell which NIC a route is on. ");
    return unsupported;
}

static GError *find_needless_macs(const Criteria *criteria, const Guest *guest)
{
    if (criteria->macs->len == 0 || !guest->has_hypervisor)
        return NULL;
    return advice_alone(REASON_UNSUPPORTED, ADVICE_SELECT_MAC_INSTEAD);
}

GError *find_lasting_obstacle(const Criteria *criteria, const Evidence *evidence,
                              const Guest *guest)
{
    GError *error = find_refusal(evidence);

    /* A VM that is off may be given other settings before it starts. */
    if (error || !is_running(evidence))
        return error;

    error = find_lack_of_sources(criteria, evidence);
    if (!error)
        error = find_untellable(criteria, evidence, TOPIC_ROUTES, "the guest's default routes");
    if (!error)
        error = find_unplaceable_routes(criteria, evidence);
    if (!error)
        error = find_untellable(criteria, evidence, TOPIC_CLOUD_INIT, "how far cloud-init is");
    if (!error)
        error = find_needless_macs(criteria, guest);
    if (!error)
        error = find_hopeless_selector(criteria, evidence, guest);
    return error;
}

/* The back end knows better: a template, say, cannot be started. */
static const char *how_to_start(const Observation *machine)
{
    return machine->notes->len > 0 ? machine->notes->pdata[0] : "Start the VM.";
}

static GError *find_halt(const Evidence *evidence)
{
    const Look *machine = &evidence->looks[TOPIC_MACHINE];

    if (is_running(evidence))
        return NULL;
    if (machine->error)
        return g_error_copy(machine->error);
    if (!machine->seen)
        return g_error_new(REASON_ERROR, REASON_UNREACHABLE,
                           "The hypervisor has not said yet what state the VM is in.");
    if (machine->seen->state == VM_STATE_OFF)
        return g_error_new_literal(REASON_ERROR, REASON_NOT_RUNNING, how_to_start(machine->seen));
    return g_error_new(REASON_ERROR, REASON_NOT_RUNNING, "The VM must be resumed to go on.");
}

/* Why a look through the agent has given nothing. */
static GError *silence(const Evidence *evidence, Topic topic)
{
    const GError *error = evidence->looks[topic].error;
    const GError *machine_error = evidence->looks[TOPIC_MACHINE].error;

    /* Whether the VM runs is for the next look at the machine to say. */
    if (error && error_reason(error) != REASON_NOT_RUNNING &&
        error_reason(error) != REASON_NO_SUCH_VM)
        return g_error_copy(error);
    if (machine_error)
        return g_error_copy(machine_error);
    return g_error_new(REASON_ERROR, REASON_AGENT_SILENT,
                       "The guest agent has not answered. Is it installed in the guest, and "
                       "started?");
}

static bool has_seen_an_address(const Guest *guest)
{
    for (guint i = 0; i < guest->interfaces->len; i++) {
        const GuestInterface *interface = guest->interfaces->pdata[i];
        for (guint j = 0; j < interface->addresses->len; j++) {
            if (interface_address(interface, j)->outcome != OUTCOME_NOT_VALID)
                return true;
        }
    }
    return false;
}

static GError *find_blindness(const Criteria *criteria, const Evidence *evidence,
                              const Guest *guest)
{
    if (evidence->looks[TOPIC_AGENT].seen || has_seen_an_address(guest))
        return NULL;
    if (source_may_report(criteria, evidence, TOPIC_AGENT))
        return silence(evidence, TOPIC_AGENT);

    for (int topic = TOPIC_MACHINE; topic <= LAST_SOURCE; topic++) {
        if (error_reason(evidence->looks[topic].error) == REASON_UNREACHABLE)
            return g_error_copy(evidence->looks[topic].error);
    }
    return NULL;
}

GError *find_present_obstacle(const Criteria *criteria, const Evidence *evidence,
                              const Guest *guest)
{
    GError *error = find_halt(evidence);

    if (!error && criteria->cloud_init && !evidence->looks[TOPIC_CLOUD_INIT].seen)
        error = silence(evidence, TOPIC_CLOUD_INIT);
    if (!error)
        error = find_blindness(criteria, evidence, guest);
    if (!error && criteria->routable && !evidence->looks[TOPIC_ROUTES].seen)
        error = silence(evidence, TOPIC_ROUTES);
    return error;
}
