/* Putting a verdict into words. */
#include "core/explanation.h"

#include "core/nic-guess.h"
#include "core/second-best.h"
#include "util/duration.h"
#include "util/text.h"

/* Enough for a person; the result's interfaces have the rest. */
enum {
    MAX_ROWS = 100,
    NAME_CHARACTERS = 64,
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
        g_autofree char *excerpt = text_excerpt(first->text, NAME_CHARACTERS);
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

/* The table of addresses */

static const char *describe_doubt(const GuestAddress *address)
{
    switch (address->validity) {
    case VALIDITY_UNPROVEN:
        return "the guest does not answer for it";
    case VALIDITY_FIRMWARE:
        return "its firmware's, for a network boot";
    case VALIDITY_STALE:
        return address->source == TOPIC_LEASE ? "a lease from an earlier boot or VM"
                                              : "not confirmed in this boot";
    case VALIDITY_SUPERSEDED:
        return "this MAC has a newer lease";
    case VALIDITY_TENTATIVE:
        return "tentative";
    case VALIDITY_UNCUSTOMIZED:
        return "the guest is yet to be customized";
    case VALIDITY_PROXIED:
        return "only answered for, as by a proxy";
    default:
        return "a duplicate, or invalid";
    }
}

static const char *describe_stray(const GuestInterface *interface)
{
    if (!interface_looks_virtual(interface) && interface_looks_like_own_gateway(interface))
        return "looks like the guest's own gateway";
    return "not a NIC's MAC";
}

static const char *describe_outcome(const GuestAddress *address)
{
    static const char *const descriptions[] = {
        [OUTCOME_IGNORED] = "ignored",
        [OUTCOME_OUTRANKED] = "a better source gives another",
        [OUTCOME_NO_GATEWAY] = "no default gateway on its NIC",
        [OUTCOME_NOT_SELECTED] = "not on the NIC chosen",
        [OUTCOME_LINK_DOWN] = "its link is down",
        [OUTCOME_BEHIND_USER_NAT] = "behind user-mode NAT",
        [OUTCOME_REPEATED] = "listed twice",
        [OUTCOME_NOT_DECLARED] = "not the declared address",
    };

    switch (address->outcome) {
    case OUTCOME_NEVER_USABLE:
        return address_unusable_kind(&address->address);
    case OUTCOME_NOT_VALID:
        return describe_doubt(address);
    case OUTCOME_WRONG_FAMILY:
        return address->address.family == FAMILY_IPV4 ? "not IPv6" : "not IPv4";
    case OUTCOME_REJECTED:
        return address_is_link_local(&address->address) ? "link-local" : "meets no rule";
    case OUTCOME_NOT_ON_A_NIC:
        return describe_stray(address->interface);
    case OUTCOME_FITS:
        return address->validity == VALIDITY_UNDATED ? "may be from an earlier boot"
                                                     : "meets a rule";
    default:
        return descriptions[address->outcome];
    }
}

enum {
    COLUMN_NIC,
    COLUMN_INTERFACE,
    COLUMN_ADDRESS,
    COLUMN_REMARK,
    N_COLUMNS
};

typedef struct {
    GPtrArray *cells; /* row after row */
    glong widths[N_COLUMNS];
    size_t n_left_out;
} Table;

static void add_row(Table *table, int nic, const char *interface, const char *address,
                    const char *remark)
{
    if (table->cells->len == MAX_ROWS * N_COLUMNS) {
        table->n_left_out++;
        return;
    }

    char *const cells[N_COLUMNS] = {
        nic == NO_NIC ? g_strdup("") : g_strdup_printf("NIC %d", nic),
        text_excerpt(interface, NAME_CHARACTERS),
        g_strdup(address),
        g_strdup(remark),
    };
    for (int column = 0; column < N_COLUMNS; column++) {
        table->widths[column] = MAX(table->widths[column], g_utf8_strlen(cells[column], -1));
        g_ptr_array_add(table->cells, cells[column]);
    }
}

/* Returns how many addresses it has to show. Every guest has loopback, so that says nothing. */
static size_t add_interface_rows(Table *table, const GuestInterface *interface)
{
    size_t count = 0;

    for (guint i = 0; i < interface->addresses->len; i++) {
        const GuestAddress *address = interface_address(interface, i);
        const char *remark = describe_outcome(address);
        if (interface->nic == NO_NIC && g_strcmp0(remark, "loopback") == 0)
            continue;

        const char *name = interface->name ? interface->name : topic_name(address->source);
        add_row(table, interface->nic, name, address->text.text, remark);
        count++;
    }
    return count;
}

static void add_nic_rows(Table *table, const Group *nic, bool agent_answered)
{
    size_t count = 0;
    for (guint i = 0; i < nic->interfaces->len; i++)
        count += add_interface_rows(table, nic->interfaces->pdata[i]);
    if (count > 0 || !agent_answered)
        return;

    const GuestInterface *first = nic->interfaces->len ? nic->interfaces->pdata[0] : NULL;
    const char *remark = first ? "no address" : "the guest reports no interface with this MAC";
    add_row(table, nic->index, first && first->name ? first->name : mac_text(&nic->mac).text, "-",
            nic->link_down ? "its link is down" : remark);
}

static void append_rows(GString *out, const Table *table)
{
    for (guint i = 0; i < table->cells->len; i++) {
        const guint column = i % N_COLUMNS;
        const char *cell = table->cells->pdata[i];
        if (column == 0)
            g_string_append_c(out, '\n');
        if (table->widths[column] == 0)
            continue;

        const glong padding =
            column == COLUMN_REMARK ? 0 : table->widths[column] - g_utf8_strlen(cell, -1);
        g_string_append_printf(out, "  %s%*s", cell, (int)padding, "");
    }
    if (table->n_left_out > 0)
        g_string_append_printf(out, "\n  and %zu more", table->n_left_out);
}

static void append_table(GString *out, const Verdict *verdict)
{
    const Guest *guest = verdict->guest;
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    Table table = { .cells = cells };

    for (guint i = 0; i < guest->nics->len; i++)
        add_nic_rows(&table, guest->nics->pdata[i], verdict->agent_answered);
    for (guint i = 0; i < guest->interfaces->len; i++) {
        const GuestInterface *interface = guest->interfaces->pdata[i];
        if (interface->nic == NO_NIC)
            add_interface_rows(&table, interface);
    }
    append_rows(out, &table);
}

/* The next step */

static bool some_address_ended_as(const Guest *guest, AddressOutcome outcome, Family family)
{
    for (guint i = 0; i < guest->interfaces->len; i++) {
        const GuestInterface *interface = guest->interfaces->pdata[i];
        for (guint j = 0; j < interface->addresses->len; j++) {
            const GuestAddress *address = interface_address(interface, j);
            if (address->outcome == outcome && !address_is_link_local(&address->address) &&
                (family == FAMILY_EITHER || address->address.family == family))
                return true;
        }
    }
    return false;
}

static bool has_rejected_link_local_ipv4(const Guest *guest)
{
    for (guint i = 0; i < guest->interfaces->len; i++) {
        const GuestInterface *interface = guest->interfaces->pdata[i];
        for (guint j = 0; j < interface->addresses->len; j++) {
            const GuestAddress *address = interface_address(interface, j);
            if (address->outcome == OUTCOME_REJECTED && address->address.family == FAMILY_IPV4 &&
                address_is_link_local(&address->address))
                return true;
        }
    }
    return false;
}

static AdviceKind advice_on_missing_nic(const Guest *guest)
{
    for (guint i = 0; i < guest->nics->len; i++) {
        if (((const Group *)guest->nics->pdata[i])->link_down)
            return ADVICE_LINK_UP_OR_SELECT_OTHER;
    }
    return ADVICE_SELECT_OTHER_NIC;
}

/* What to do about an unmet condition: a sentence that names no option, advice that does, or both.
 */
typedef struct {
    const char *sentence;
    AdviceKind advice;
} NextStep;

static NextStep choose_next_step(const Verdict *verdict, const Condition *unmet)
{
    static const struct {
        AddressOutcome outcome;
        Family family;
        NextStep step;
    } steps[] = {
        { OUTCOME_NOT_DECLARED, FAMILY_EITHER, { .advice = ADVICE_TAKE_ANY_IPV4 } },
        { OUTCOME_NO_GATEWAY, FAMILY_EITHER, { .advice = ADVICE_ADD_ROUTE } },
        { OUTCOME_FITS,
          FAMILY_EITHER,
          { .sentence = "Each rule needs an address of its own, all on one NIC." } },
        { OUTCOME_REJECTED,
          FAMILY_EITHER,
          { .sentence = "Compare the rules with the addresses above." } },
        { OUTCOME_WRONG_FAMILY, FAMILY_IPV6, { .advice = ADVICE_ACCEPT_IPV6 } },
        { OUTCOME_LINK_DOWN, FAMILY_EITHER, { .advice = ADVICE_LINK_UP_OR_SELECT_IT } },
        { OUTCOME_BEHIND_USER_NAT, FAMILY_EITHER, { .advice = ADVICE_SELECT_NAT_NIC } },
        { OUTCOME_NOT_VALID,
          FAMILY_EITHER,
          { .sentence = "An address counts once the guest has confirmed it." } },
    };

    if (verdict_second_best(verdict) == SECOND_BEST_UNDATED)
        return (NextStep){ .advice = ADVICE_AGENT_OR_PORT_PROVES };
    if (verdict->reason == REASON_NO_SUCH_NIC)
        return (NextStep){ .advice = advice_on_missing_nic(verdict->guest) };
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        /* With one rule, an address that fits is another NIC's or condition's, and no clue. */
        if (steps[i].outcome == OUTCOME_FITS && condition_rules(unmet)->len == 1)
            continue;
        if (some_address_ended_as(verdict->guest, steps[i].outcome, steps[i].family))
            return steps[i].step;
    }
    if (has_rejected_link_local_ipv4(verdict->guest))
        return (NextStep){ "A guest gives itself a 169.254 address when no DHCP server answers, so "
                           "check that one does.",
                           ADVICE_ACCEPT_LINK_LOCAL };
    return (NextStep){
        .sentence =
            "Check the guest's network settings, and that a DHCP server answers on its network."
    };
}

/* A router's only NIC can look like a gateway inside the guest. */
static bool is_worth_suggesting(const Guest *guest, const GuestInterface *interface)
{
    return guest->nics->len > 0 ? stray_interface_is_plausible(interface)
                                : !interface_looks_virtual(interface);
}

static const char *stray_interface_name(const Guest *guest)
{
    for (guint i = 0; i < guest->interfaces->len; i++) {
        const GuestInterface *interface = guest->interfaces->pdata[i];
        for (guint j = 0; interface->name && j < interface->addresses->len; j++) {
            const GuestAddress *address = interface_address(interface, j);
            if (address->outcome == OUTCOME_NOT_ON_A_NIC &&
                !address_is_link_local(&address->address) && is_worth_suggesting(guest, interface))
                return interface->name;
        }
    }
    return NULL;
}

static Message *describe_next_step(const Verdict *verdict, const Condition *unmet,
                                   int64_t answered_ms)
{
    Message *line = answered_ms < 0 ? message_new(NULL)
                                    : message_new_printf("The agent has answered since %d:%02d. ",
                                                         (int)(answered_ms / 60000),
                                                         (int)(answered_ms / 1000 % 60));

    const char *stray = stray_interface_name(verdict->guest);
    if (stray) {
        g_autofree char *name = text_excerpt(stray, NAME_CHARACTERS);
        return message_advise(line, ADVICE_SELECT_INTERFACE, name);
    }

    const NextStep step = choose_next_step(verdict, unmet);
    if (step.sentence)
        message_append_text(line, step.sentence);
    return message_advise(line, step.advice, NULL);
}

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
            describe_next_step(verdict, criteria_condition(criteria, verdict->unmet_condition),
                               circumstances->answered_ms);
        append_line(out, line);
    }
}

Message *explain(const Criteria *criteria, const Verdict *verdict,
                 const Circumstances *circumstances)
{
    g_autoptr(GString) findings = g_string_new(NULL);

    append_headline(findings, criteria, verdict, circumstances);
    if (!verdict->final)
        append_table(findings, verdict);

    Message *out = message_new(findings->str);
    if (circumstances->cause)
        append_line(out, circumstances->cause);
    else
        append_causes(out, criteria, verdict, circumstances);
    return out;
}
