/* Telling the caller about one VM of a wait. */
#include "engine/vm-reporter.h"

#include "util/text.h"

enum {
    TRACE_CHARACTERS = 1000
};

VmReporter *vm_reporter_new(WaitReporter *wait_reporter, guint target, const char *name)
{
    VmReporter *reporter = g_new0(VmReporter, 1);
    reporter->wait_reporter = wait_reporter;
    reporter->serial = wait_reporter->next_serial++;
    reporter->target = target;
    reporter->name = g_strdup(name);
    return reporter;
}

void vm_reporter_free(VmReporter *reporter)
{
    g_clear_pointer(&reporter->latest, result_unref);
    g_free(reporter->name);
    g_free(reporter->id);
    g_free(reporter->host_name);
    labels_clear(&reporter->labels);
    access_clear(&reporter->access);
    g_free(reporter);
}

void vm_reporter_identify(VmReporter *reporter, const char *name, const char *id)
{
    g_free(reporter->name);
    reporter->name = g_strdup(name);
    g_free(reporter->id);
    reporter->id = g_strdup(id);
    g_clear_pointer(&reporter->host_name, g_free);
    labels_clear(&reporter->labels);
}

static void add_access(GuestipResult *result, const Access *access)
{
    result->access = access_copy(access);
    if (!access->host_keys_problem)
        return;

    Message *warning = message_new("Its SSH host keys cannot be read. ");
    message_append_printable(warning, access->host_keys_problem, G_MAXSIZE);
    result_add_warning(result, warning);
}

static GuestipResult *make_result(const VmReporter *reporter, GuestipStatus status,
                                  Verdict *verdict, Circumstances circumstances)
{
    circumstances.vm = reporter->name;
    circumstances.could_await_start = request_could_await_start(reporter->wait_reporter->request);
    GuestipResult *result =
        result_new(status, reporter->wait_reporter->request->criteria, verdict, &circumstances);

    result->id = g_strdup(reporter->id);
    result->host_name = g_strdup(reporter->host_name);
    result->labels = labels_copy(&reporter->labels);
    if (status == GUESTIP_STATUS_READY)
        add_access(result, &reporter->access);
    result->from_pattern = reporter->from_pattern;
    wait_reporter_release_addresses(reporter->wait_reporter, reporter->serial, reporter->latest);
    wait_reporter_record_addresses(reporter->wait_reporter, reporter->serial, result);
    return result;
}

static void send_latest(const VmReporter *reporter, GuestipEventType type)
{
    const GuestipEvent event = {
        .type = type,
        .result = result_ref(reporter->latest),
        .serial = reporter->serial,
        .target = reporter->target,
    };
    event_queue_push(reporter->wait_reporter->events, &event);
}

static void trace_decision(const VmReporter *reporter)
{
    const GuestipResult *result = reporter->latest;

    if (result->status == GUESTIP_STATUS_READY)
        vm_reporter_trace(reporter, "ready: %s", verdict_main_address(result->verdict)->text.text);
    else
        vm_reporter_trace(reporter, "%s: %s", guestip_status_name(result->status),
                          reason_name(result->reason));
}

void vm_reporter_send_change(VmReporter *reporter, GuestipStatus status, Verdict *verdict,
                             Circumstances circumstances)
{
    GuestipResult *result = make_result(reporter, status, verdict, circumstances);
    const bool is_news = !reporter->latest || !results_alike(reporter->latest, result);

    g_clear_pointer(&reporter->latest, result_unref);
    reporter->latest = result;
    if (is_news) {
        trace_decision(reporter);
        send_latest(reporter, GUESTIP_EVENT_CHANGE);
    }
}

void vm_reporter_send_result(VmReporter *reporter, GuestipStatus status, Verdict *verdict,
                             Circumstances circumstances)
{
    if (status == GUESTIP_STATUS_TIMEOUT)
        circumstances.waited_ms = reporter->wait_reporter->request->timeout_ms;
    else if (status == GUESTIP_STATUS_CANCELLED)
        circumstances.waited_ms = wait_reporter_elapsed_ms(reporter->wait_reporter);

    vm_reporter_send_change(reporter, status, verdict, circumstances);
    send_latest(reporter, GUESTIP_EVENT_RESULT);
}

static Circumstances circumstances_of(const GError *error)
{
    return (Circumstances){ .reason = error_reason(error), .answered_ms = -1 };
}

void vm_reporter_send_error_change(VmReporter *reporter, GuestipStatus status, const GError *error)
{
    g_autoptr(Verdict) verdict =
        verdict_new_for_error(reporter->wait_reporter->request->criteria, error, false);
    vm_reporter_send_change(reporter, status, verdict, circumstances_of(error));
}

void vm_reporter_send_error_result(VmReporter *reporter, GuestipStatus status, const GError *error)
{
    g_autoptr(Verdict) verdict =
        verdict_new_for_error(reporter->wait_reporter->request->criteria, error, true);
    vm_reporter_send_result(reporter, status, verdict, circumstances_of(error));
}

bool vm_reporter_is_tracing(const VmReporter *reporter)
{
    return reporter->wait_reporter->request->trace;
}

void vm_reporter_trace(const VmReporter *reporter, const char *format, ...)
{
    if (!vm_reporter_is_tracing(reporter))
        return;

    g_autoptr(GString) line = g_string_new(reporter->name);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(g_string_append(line, ": "), format, arguments);
    va_end(arguments);

    const GuestipEvent event = {
        .type = GUESTIP_EVENT_TRACE,
        .text = text_excerpt(line->str, TRACE_CHARACTERS),
    };
    event_queue_push(reporter->wait_reporter->events, &event);
}
