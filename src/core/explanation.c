/* Explains why a VM is not ready. */
#include "core/explanation.h"

#include "core/address-table.h"
#include "core/next-step.h"
#include "util/duration.h"
#include "util/text.h"

/* Text from outside is cut short after this many characters. */
enum {
    RULE_CHARACTERS = 64,
    SENTENCE_CHARACTERS = 2000
};

/* The first line */

static void append_rules(GString *out, const Condition *condition)
{
    const GPtrArray *rules = condition_rules(condition);
    const Rule *first = rules->pdata[0];

    if (rules->len > 1) {
        g_string_append_printf(out, "not all %u rules have an address", rules->len);
        return;
    }
    g_string_append_printf(out, "no %s address", family_name(first->family));
    if (*first->text && g_ascii_strcasecmp(first->text, "!link") != 0) {
        g_autofree char *excerpt = text_excerpt(first->text, RULE_CHARACTERS);
        g_string_append_printf(out, " that meets '%s'", excerpt);
    }
}

static void append_selector(GString *out, const Condition *condition)
{
    if (condition->kind == SELECT_INDEX)
        g_string_append_printf(out, "NIC %d", condition->index);
    else
        text_append_printable(out, condition->selector);
}

static void append_unmet_condition(GString *out, const Condition *condition, Reason reason)
{
    const bool is_particular = condition->kind != SELECT_ANY && condition->kind != SELECT_ALL;

    if (reason == REASON_NO_SUCH_NIC) {
        g_string_append(out, is_particular ? "the guest does not report " : "no NIC to use");
        if (is_particular)
            append_selector(out, condition);
        return;
    }

    if (reason == REASON_NO_ADDRESS)
        g_string_append(out, "no usable address");
    else
        append_rules(out, condition);

    if (condition->kind == SELECT_ALL && reason == REASON_RULES_UNMET) {
        g_string_append(out, " on one or more NICs");
    } else if (is_particular) {
        g_string_append(out, " on ");
        append_selector(out, condition);
    }
}

static const char *summary(const Verdict *verdict, Reason reason)
{
    static const char *const summaries[] = {
        [REASON_NO_SUCH_VM] = "no such VM",
        [REASON_AMBIGUOUS_VM] = "more than one VM has that name",
        [REASON_NOT_RUNNING] = "the VM is off",
        [REASON_UNREACHABLE] = "no connection",
        [REASON_DENIED] = "access is denied",
        [REASON_UNTRUSTED] = "the server is not trusted",
        [REASON_NO_SOURCE] = "nothing can report its address",
        [REASON_NO_SUCH_NIC] = "no such NIC",
        [REASON_AGENT_SILENT] = "no answer from the guest agent",
        [REASON_NO_ADDRESS] = "no usable address",
        [REASON_RULES_UNMET] = "no address meets the rules",
        [REASON_OLD_BOOT] = "the guest has not rebooted yet",
        [REASON_UNSETTLED] = "the address has not settled",
        [REASON_PORT_CLOSED] = "the port is not open",
        [REASON_NO_HOST_KEYS] = "the SSH host keys are not known",
        [REASON_CLOUD_INIT_RUNNING] = "cloud-init has not finished",
        [REASON_CLOUD_INIT_FAILED] = "cloud-init failed",
        [REASON_UNSUPPORTED] = "what was asked cannot be done here",
        [REASON_BAD_REPLY] = "the reply cannot be read",
    };

    if (reason == REASON_NOT_RUNNING && verdict->state == VM_STATE_PAUSED)
        return "the VM is paused";
    return summaries[reason];
}

static const Match *first_second_best(const Verdict *verdict)
{
    for (guint i = 0; i < verdict->matches->len; i++) {
        if (verdict_match(verdict, i)->second_best != SECOND_BEST_NONE)
            return verdict_match(verdict, i);
    }
    return NULL;
}

static void append_headline(GString *out, const Criteria *criteria, const Verdict *verdict,
                            const Circumstances *circumstances)
{
    const Reason reason = circumstances->reason;
    const Match *second_best = first_second_best(verdict);

    text_append_printable(out, circumstances->vm);
    g_string_append(out, ": ");
    if (reason != verdict->reason || verdict->unmet_condition < 0)
        g_string_append(out, summary(verdict, reason));
    else if (second_best && second_best->second_best == SECOND_BEST_UNDECLARED)
        g_string_append(out, "not the address that its settings give");
    else if (second_best && second_best->second_best == SECOND_BEST_UNDATED)
        g_string_append(out, "only an address of unknown age");
    else
        append_unmet_condition(out, criteria_condition(criteria, verdict->unmet_condition), reason);

    if (circumstances->waited_ms > 0) {
        g_string_append(out, " after ");
        duration_append(out, circumstances->waited_ms);
    }
    g_string_append_printf(out, " (%s)", reason_name(reason));
}

/* The lines below the table */

static void append_line(Message *out, const Message *line)
{
    message_append_text(out, "\n  ");
    message_append_printable(out, line, SENTENCE_CHARACTERS);
}

static void append_causes(Message *out, const Criteria *criteria, const Verdict *verdict,
                          const Circumstances *circumstances)
{
    for (guint i = 0; i < verdict->causes->len; i++)
        append_line(out, verdict->causes->pdata[i]);
    if (circumstances->could_await_start && verdict->reason == REASON_NOT_RUNNING &&
        verdict->state == VM_STATE_OFF) {
        g_autoptr(Message) line = message_advise(message_new(NULL), ADVICE_AWAIT_START, NULL);
        append_line(out, line);
    }
    if (first_second_best(verdict)) {
        g_autoptr(Message) line = message_new_printf(
            "%s is a second best, which a wait reports once it has held for %d s.",
            first_second_best(verdict)->address->text.text, SECOND_BEST_HOLD_S);
        append_line(out, line);
    }
    if (verdict->unmet_condition >= 0) {
        g_autoptr(Message) line =
            next_step_describe(verdict, criteria_condition(criteria, verdict->unmet_condition),
                               circumstances->answered_ms);
        append_line(out, line);
    }
}

Message *explanation_new(const Criteria *criteria, const Verdict *verdict,
                         const Circumstances *circumstances)
{
    g_autoptr(GString) findings = g_string_new(NULL);

    append_headline(findings, criteria, verdict, circumstances);
    if (!verdict->final)
        address_table_append(findings, verdict);

    Message *out = message_new(findings->str);
    if (circumstances->cause)
        append_line(out, circumstances->cause);
    else
        append_causes(out, criteria, verdict, circumstances);
    return out;
}
