/* Turns the final results of a wait into output, explanations and the exit status. */
#include "cli/output/results.h"

#include "cli/exit-status.h"
#include "cli/output/host-entries.h"
#include "cli/output/table.h"
#include "cli/print.h"

#include <string.h>

typedef struct {
    size_t serial;
    GuestipResult *result;
} BufferedResult;

struct ResultPrinter {
    const Format *format;
    CommandId command;
    bool has_one_target;
    GArray *buffered; /* of BufferedResult; NULL if results are printed as they come */
    bool any_failed;
    bool any_timed_out;
    bool any_not_ready;
};

static void buffered_result_clear(void *data)
{
    BufferedResult *buffered = data;
    guestip_result_free(buffered->result);
}

ResultPrinter *results_new(const Invocation *invocation)
{
    ResultPrinter *printer = g_new0(ResultPrinter, 1);
    printer->format = invocation->format;
    printer->command = invocation->command->id;
    printer->has_one_target = invocation->operands->len == 1;

    if (printer->format->append_entries || printer->command == COMMAND_LIST) {
        printer->buffered = g_array_new(false, false, sizeof(BufferedResult));
        g_array_set_clear_func(printer->buffered, buffered_result_clear);
    }
    return printer;
}

void results_free(ResultPrinter *printer)
{
    g_clear_pointer(&printer->buffered, g_array_unref);
    g_free(printer);
}

static bool has_reason(const GuestipResult *result, const char *reason)
{
    return g_strcmp0(guestip_result_get_reason(result), reason) == 0;
}

static bool is_table(const ResultPrinter *printer)
{
    return printer->command == COMMAND_LIST && printer->format == format_find("plain");
}

/* A watch outlasts every failure but a refusal, and a target that could never be looked for. */
static bool ends_watch_with_failure(const GuestipResult *result)
{
    if (guestip_result_is_refusal(result))
        return true;
    return guestip_result_get_status(result) == GUESTIP_STATUS_FAILED &&
           !guestip_result_get_id(result);
}

static void count_toward_status(ResultPrinter *printer, const GuestipResult *result)
{
    /* A VM that was found has its row, even if the node that holds it does not answer. */
    if (printer->command == COMMAND_LIST &&
        (guestip_result_get_id(result) || guestip_result_reached_hypervisor(result)))
        return;

    const GuestipStatus status = guestip_result_get_status(result);
    if (printer->command == COMMAND_WATCH)
        printer->any_failed |= ends_watch_with_failure(result);
    else
        printer->any_failed |= status == GUESTIP_STATUS_FAILED;
    printer->any_timed_out |= status == GUESTIP_STATUS_TIMEOUT;
    printer->any_not_ready |= status != GUESTIP_STATUS_READY;
}

static void explain(const ResultPrinter *printer, const GuestipResult *result)
{
    if (printer->format->explains)
        return;

    g_autofree char *name = guestip_printable(guestip_result_get_name(result));
    for (size_t i = 0; i < guestip_result_get_n_warnings(result); i++)
        print_message("%s: warning: %s", name, guestip_result_get_warning(result, i));

    const bool row_says_enough = is_table(printer) && guestip_result_get_id(result) &&
                                 guestip_result_reached_hypervisor(result);
    if (guestip_result_get_message(result) && !row_says_enough)
        print_message("%s", guestip_result_get_message(result));
}

void results_print(const ResultPrinter *printer, const GuestipResult *result)
{
    g_autoptr(GString) out = g_string_new(NULL);
    const bool alone = printer->has_one_target && !guestip_result_is_from_pattern(result);
    printer->format->append_result(out, result, alone);
    print_output(out->str);
}

void results_add(ResultPrinter *printer, size_t serial, const GuestipResult *result)
{
    const bool found = guestip_result_get_id(result) != NULL;
    if (printer->command == COMMAND_LIST && !found && has_reason(result, "no-such-vm") &&
        guestip_result_is_from_pattern(result))
        return; /* for `list`, a pattern that matches nothing is no failure */

    if (!printer->buffered) {
        /* A watch has printed it as a change, and ssh and connect print no address. */
        if (!(printer->command & (COMMAND_WATCH | COMMAND_SSH | COMMAND_CONNECT)))
            results_print(printer, result);
    } else if (found || !is_table(printer)) {
        const BufferedResult buffered = { serial, guestip_result_copy(result) };
        g_array_append_val(printer->buffered, buffered);
    }
    explain(printer, result);
    count_toward_status(printer, result);
}

static int compare_serials(const void *a, const void *b)
{
    const BufferedResult *first = a;
    const BufferedResult *second = b;
    return (first->serial > second->serial) - (first->serial < second->serial);
}

/* Numbers in names are compared by value, so that web-2 comes before web-10. */
static int compare_names(const void *a, const void *b)
{
    const BufferedResult *first = a;
    const BufferedResult *second = b;
    const int order =
        strverscmp(guestip_result_get_name(first->result), guestip_result_get_name(second->result));
    return order != 0 ? order : compare_serials(a, b);
}

static int exit_status(const ResultPrinter *printer)
{
    if (printer->any_failed)
        return EXIT_FAILED;
    /* A watch that nothing else ended has run out of time, even if every VM was ready. */
    if (printer->any_timed_out || printer->command == COMMAND_WATCH)
        return EXIT_TIMED_OUT;
    if (printer->any_not_ready)
        return printer->command == COMMAND_LIST ? EXIT_FAILED : EXIT_NOT_READY;
    return EXIT_READY;
}

static void print_buffered(ResultPrinter *printer)
{
    g_array_sort(printer->buffered,
                 printer->command == COMMAND_LIST ? compare_names : compare_serials);
    g_autoptr(GPtrArray) results = g_ptr_array_new();
    for (size_t i = 0; i < printer->buffered->len; i++)
        g_ptr_array_add(results, g_array_index(printer->buffered, BufferedResult, i).result);

    g_autoptr(GString) out = g_string_new(NULL);
    if (printer->format->append_entries) {
        host_entries_append(out, printer->format, results);
    } else if (!is_table(printer)) {
        for (size_t i = 0; i < results->len; i++)
            printer->format->append_result(out, results->pdata[i], false);
    } else if (exit_status(printer) == EXIT_READY) {
        table_append(out, results);
    }
    print_output(out->str);
}

int results_finish(ResultPrinter *printer)
{
    if (printer->buffered)
        print_buffered(printer);
    return exit_status(printer);
}
