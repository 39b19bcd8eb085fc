/* Checks what must hold before a VM's addresses matter at all. */
#include "core/preconditions.h"

#include "util/reason.h"

/* Each takes over the cause, and returns false. */

static bool fail(GError **error, GError *cause)
{
    g_propagate_error(error, cause);
    return false;
}

static bool fail_with_advice(GError **error, GError *cause, AdviceKind advice, const char *value)
{
    return fail(error, error_advise(cause, advice, value));
}

/* This is for a problem that cannot be described without naming an option. */
static GError *advice_alone(Reason reason, AdviceKind advice)
{
    return error_advise(g_error_new_literal(REASON_ERROR, (int)reason, ""), advice, NULL);
}

static GError *copy_as_unsupported(const GError *cause)
{
    GError *copy = g_error_copy(cause);
    copy->code = REASON_UNSUPPORTED;
    return copy;
}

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

/* Problems that waiting cannot solve */

static bool check_no_final_error(const Evidence *evidence, GError **error)
{
    for (int topic = 0; topic < N_TOPICS; topic++) {
        const GError *cause = evidence->looks[topic].error;
        if (error_is_refusal(cause) || error_is(cause, REASON_CLOUD_INIT_FAILED))
            return fail(error, g_error_copy(cause));
    }
    return true;
}

/* Fails if the request needs a topic, such as the routes, that this hypervisor or guest cannot
 * report. question completes the sentence "Nothing can tell ...". */
static bool check_topic_supported(const Criteria *criteria, const Evidence *evidence, Topic topic,
                                  const char *question, GError **error)
{
    const GError *cause = evidence->looks[topic].error;

    if (!(criteria_topics(criteria) & TOPIC_BIT(topic)))
        return true;
    if (!(evidence->offered & TOPIC_BIT(topic)))
        return fail_with_advice(
            error,
            g_error_new(REASON_ERROR, REASON_UNSUPPORTED, "Nothing here can tell %s.", question),
            ADVICE_PORT_OR_SETTLE_INSTEAD, NULL);
    if (!error_is(cause, REASON_UNSUPPORTED) && !error_is(cause, REASON_NO_SOURCE))
        return true;

    g_propagate_prefixed_error(error, copy_as_unsupported(cause), "Nothing can tell %s. ",
                               question);
    return false;
}

static bool check_has_source(const Criteria *criteria, const Evidence *evidence, GError **error)
{
    for (int source = FIRST_SOURCE; source <= LAST_SOURCE; source++) {
        if (source_may_report(criteria, evidence, source))
            return true;
    }
    for (int source = FIRST_SOURCE; source <= LAST_SOURCE; source++) {
        if (evidence->looks[source].error)
            return fail(error, g_error_copy(evidence->looks[source].error));
    }
    return fail(error, advice_alone(REASON_NO_SOURCE, ADVICE_ALLOW_AGENT));
}

static bool check_nic_index(int index, const Guest *guest, GError **error)
{
    if (!guest->nics_are_listed || guest_nic(guest, index))
        return true;

    g_autoptr(GString) indexes = g_string_new(NULL);
    for (guint i = 0; i < guest->nics->len; i++) {
        const Group *nic = guest->nics->pdata[i];
        g_string_append_printf(indexes, "%s%d", i ? ", " : "", nic->index);
    }
    return fail_with_advice(
        error, g_error_new(REASON_ERROR, REASON_NO_SUCH_NIC, "The VM has no NIC %d.", index),
        ADVICE_SELECT_EXISTING_INDEX, indexes->str);
}

static bool check_selectors(const Criteria *criteria, const Evidence *evidence, const Guest *guest,
                            GError **error)
{
    const bool names_are_known =
        !evidence->unnamed_interfaces && source_may_report(criteria, evidence, TOPIC_AGENT);

    for (guint i = 0; i < criteria_n_conditions(criteria); i++) {
        const Condition *condition = criteria_condition(criteria, i);

        if (condition->kind == SELECT_INDEX && !check_nic_index(condition->index, guest, error))
            return false;
        if (condition->kind == SELECT_NAME && !names_are_known) {
            GError *cause =
                g_error_new(REASON_ERROR, REASON_UNSUPPORTED,
                            "No source here knows the guest's interface names, such as '%s'.",
                            condition->selector);
            return fail_with_advice(error, cause, ADVICE_SELECT_BY_INDEX_OR_MAC, NULL);
        }
    }
    return true;
}

/* A route refers to its interface by name, and only the agent knows which NIC has that name. */
static bool check_agent_for_routes(const Criteria *criteria, const Evidence *evidence,
                                   GError **error)
{
    const GError *of_agent = evidence->looks[TOPIC_AGENT].error;

    if (!criteria->routable || source_may_report(criteria, evidence, TOPIC_AGENT))
        return true;

    GError *cause = of_agent ? copy_as_unsupported(of_agent)
                             : advice_alone(REASON_UNSUPPORTED, ADVICE_ALLOW_AGENT_FOR_ROUTES);
    g_propagate_prefixed_error(error, cause,
                               "Only the guest agent can tell which NIC a route is on. ");
    return false;
}

/* The user may list the NICs only where no hypervisor does. */
static bool check_listed_macs(const Criteria *criteria, const Guest *guest, GError **error)
{
    if (criteria->macs->len == 0 || !guest->has_hypervisor)
        return true;
    return fail(error, advice_alone(REASON_UNSUPPORTED, ADVICE_SELECT_MAC_INSTEAD));
}

bool preconditions_can_be_met(const Criteria *criteria, const Evidence *evidence,
                              const Guest *guest, GError **error)
{
    if (!check_no_final_error(evidence, error))
        return false;

    /* A VM that is off may be given other settings before it starts. */
    if (!is_running(evidence))
        return true;

    return check_has_source(criteria, evidence, error) &&
           check_topic_supported(criteria, evidence, TOPIC_ROUTES, "the guest's default routes",
                                 error) &&
           check_agent_for_routes(criteria, evidence, error) &&
           check_topic_supported(criteria, evidence, TOPIC_CLOUD_INIT, "how far cloud-init is",
                                 error) &&
           check_listed_macs(criteria, guest, error) &&
           check_selectors(criteria, evidence, guest, error);
}

/* Problems that may end by themselves */

/* A back end's note takes precedence. It may say, for example, that a template cannot start. */
static const char *how_to_start(const Observation *machine)
{
    return machine->notes->len > 0 ? machine->notes->pdata[0] : "Start the VM.";
}

static bool check_running(const Evidence *evidence, GError **error)
{
    const Look *machine = &evidence->looks[TOPIC_MACHINE];

    if (is_running(evidence))
        return true;
    if (machine->error)
        return fail(error, g_error_copy(machine->error));

    if (!machine->seen)
        g_set_error(error, REASON_ERROR, REASON_UNREACHABLE,
                    "The hypervisor has not said yet what state the VM is in.");
    else if (machine->seen->state == VM_STATE_OFF)
        g_set_error_literal(error, REASON_ERROR, REASON_NOT_RUNNING, how_to_start(machine->seen));
    else
        g_set_error(error, REASON_ERROR, REASON_NOT_RUNNING, "The VM must be resumed to go on.");
    return false;
}

/* Fails unless the agent has answered on this topic. */
static bool check_agent_answered(const Evidence *evidence, Topic topic, GError **error)
{
    const GError *cause = evidence->looks[topic].error;
    const GError *of_machine = evidence->looks[TOPIC_MACHINE].error;

    if (evidence->looks[topic].seen)
        return true;

    /* Only a look at the machine may decide that the VM has stopped or is gone. */
    if (cause && error_reason(cause) != REASON_NOT_RUNNING &&
        error_reason(cause) != REASON_NO_SUCH_VM)
        return fail(error, g_error_copy(cause));
    if (of_machine)
        return fail(error, g_error_copy(of_machine));

    g_set_error(error, REASON_ERROR, REASON_AGENT_SILENT,
                "The guest agent has not answered. Is it installed in the guest, and started?");
    return false;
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

/* If no source shows any address, the likely cause is a silent agent or a lost connection, and not
 * that the guest has no address. */
static bool check_sources_answered(const Criteria *criteria, const Evidence *evidence,
                                   const Guest *guest, GError **error)
{
    if (evidence->looks[TOPIC_AGENT].seen || has_seen_an_address(guest))
        return true;
    if (source_may_report(criteria, evidence, TOPIC_AGENT))
        return check_agent_answered(evidence, TOPIC_AGENT, error);

    for (int topic = TOPIC_MACHINE; topic <= LAST_SOURCE; topic++) {
        if (error_reason(evidence->looks[topic].error) == REASON_UNREACHABLE)
            return fail(error, g_error_copy(evidence->looks[topic].error));
    }
    return true;
}

bool preconditions_are_met(const Criteria *criteria, const Evidence *evidence, const Guest *guest,
                           GError **error)
{
    return check_running(evidence, error) &&
           (!criteria->cloud_init || check_agent_answered(evidence, TOPIC_CLOUD_INIT, error)) &&
           check_sources_answered(criteria, evidence, guest, error) &&
           (!criteria->routable || check_agent_answered(evidence, TOPIC_ROUTES, error));
}
