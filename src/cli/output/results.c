/* What a run makes of its final results: the output, the explanations and the exit status. */
#include "cli/output/results.h"

#include "cli/exit-status.h"
#include "cli/output/hosts.h"
#include "cli/output/table.h"
#include "cli/print.h"

#include <string.h>

typedef struct {
    size_t serial;
    GuestipResult *result;
} HeldResult;

struct Report {
    const Format *format;
    CommandId command;
    bool has_one_target;
    GArray *held; /* of HeldResult; NULL if results are printed as they come */
    bool any_failed;
    bool any_timed_out;
    bool any_not_ready;
};

static void held_result_clear(void *data)
{
    HeldResult *held = data;
    guestip_result_free(held->result);
}

Report *results_new(const Invocation *invocation)
{
    Report *report = g_new0(Report, 1);
    report->format = invocation->format;
    report->command = invocation->command->id;
    report->has_one_target = invocation->operands->len == 1;

    if (report->format->append_hosts || report->command == COMMAND_LIST) {
        report->held = g_array_new(false, false, sizeof(HeldResult));
        g_array_set_clear_func(report->held, held_result_clear);
    }
    return report;
}

void results_free(Report *report)
{
    g_clear_pointer(&report->held, g_array_unref);
    g_free(report);
}

static bool has_reason(const GuestipResult *result, const char *reason)
{
    return g_strcmp0(guestip_result_get_reason(result), reason) == 0;
}

static bool is_table(const Report *report)
{
    return report->command == COMMAND_LIST && report->format == format_find("plain");
}

/* A watch outlasts every failure but a refusal, and a target that could never be looked for. */
static bool has_defeated_watch(const GuestipResult *result)
{
    if (guestip_result_is_refusal(result))
        return true;
    return guestip_result_get_status(result) == GUESTIP_STATUS_FAILED &&
           !guestip_result_get_id(result);
}

static void count_toward_status(Report *report, const GuestipResult *result)
{
    /* A VM that was found has its row, even if the node that holds it does not answer. */
    if (report->command == COMMAND_LIST &&
        (guestip_result_get_id(result) || guestip_result_reached_hypervisor(result)))
        return;

    const GuestipStatus status = guestip_result_get_status(result);
    if (report->command == COMMAND_WATCH)
        report->any_failed |= has_defeated_watch(result);
    else
        report->any_failed |= status == GUESTIP_STATUS_FAILED;
    report->any_timed_out |= status == GUESTIP_STATUS_TIMEOUT;
    report->any_not_ready |= status != GUESTIP_STATUS_READY;
}

static void explain(const Report *report, const GuestipResult *result)
{
    if (report->format->explains)
        return;

    g_autofree char *name = guestip_printable(guestip_result_get_name(result));
    for (size_t i = 0; i < guestip_result_get_n_warnings(result); i++)
        print_message("%s: warning: %s", name, guestip_result_get_warning(result, i));

    const bool row_says_enough = is_table(report) && guestip_result_get_id(result) &&
                                 guestip_result_reached_hypervisor(result);
    if (guestip_result_get_message(result) && !row_says_enough)
        print_message("%s", guestip_result_get_message(result));
}

void results_print(const Report *report, const GuestipResult *result)
{
    g_autoptr(GString) out = g_string_new(NULL);
    const bool alone = report->has_one_target && !guestip_result_is_from_pattern(result);
    report->format->append_result(out, result, alone);
    print_output(out->str);
}

void results_add(Report *report, size_t serial, const GuestipResult *result)
{
    const bool found = guestip_result_get_id(result) != NULL;
    if (report->command == COMMAND_LIST && !found && has_reason(result, "no-such-vm") &&
        guestip_result_is_from_pattern(result))
        return; /* an empty list is an answer */

    if (!report->held) {
        /* A watch has printed it as a change, and ssh and connect print no address. */
        if (!(report->command & (COMMAND_WATCH | COMMAND_SSH | COMMAND_CONNECT)))
            results_print(report, result);
    } else if (found || !is_table(report)) {
        const HeldResult held = { serial, guestip_result_copy(result) };
        g_array_append_val(report->held, held);
    }
    explain(report, result);
    count_toward_status(report, result);
}

static int compare_serials(const void *a, const void *b)
{
    const HeldResult *first = a;
    const HeldResult *second = b;
    return (first->serial > second->serial) - (first->serial < second->serial);
}

/* web-2 comes before web-10. */
static int compare_names(const void *a, const void *b)
{
    const HeldResult *first = a;
    const HeldResult *second = b;
    const int order =
        strverscmp(guestip_result_get_name(first->result), guestip_result_get_name(second->result));
    return order != 0 ? order : compare_serials(a, b);
}

static int exit_status(const Report *report)
{
    if (report->any_failed)
        return EXIT_FAILED;
    /* A watch that nothing else ended has run out of time, even if every VM was ready. */
    if (report->any_timed_out || report->command == COMMAND_WATCH)
        return EXIT_TIMED_OUT;
    if (report->any_not_ready)
        return report->command == COMMAND_LIST ? EXIT_FAILED : EXIT_NOT_READY;
    return EXIT_READY;
}

static void print_held(Report *report)
{
    g_array_sort(report->held, report->command == COMMAND_LIST ? compare_names : compare_serials);
    g_autoptr(GPtrArray) results = g_ptr_array_new();
    for (size_t i = 0; i < report->held->len; i++)
        g_ptr_array_add(results, g_array_index(report->held, HeldResult, i).result);

    g_autoptr(GString) out = g_string_new(NULL);
    if (report->format->append_hosts) {
        hosts_append(out, report->format, results);
    } else if (!is_table(report)) {
        for (size_t i = 0; i < results->len; i++)
            report->format->append_result(out, results->pdata[i], false);
    } else if (exit_status(report) == EXIT_READY) {
        table_append(out, results);
    }
    print_output(out->str);
}

int results_finish(Report *report)
{
    if (report->held)
        print_held(report);
    return exit_status(report);
}
