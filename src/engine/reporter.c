/* Telling the caller about the VMs of one wait. */
#include "engine/reporter.h"

#include "util/text.h"

#include <string.h>

enum {
    TRACE_CHARACTERS = 1000
};

typedef struct {
    size_t serial;
    char name[];
} Claim;

void reporter_init(Reporter *reporter, Loop *loop, const GuestipRequest *request,
                   EventQueue *events)
{
    *reporter = (Reporter){
        .loop = loop,
        .request = request,
        .events = events,
        .began = loop_now(loop),
        .claims = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
}

void reporter_clear(Reporter *reporter)
{
    g_hash_table_unref(reporter->claims);
}

uint64_t reporter_elapsed_ms(const Reporter *reporter)
{
    return (loop_now(reporter->loop) - reporter->began) / MILLISECONDS(1);
}

Report *report_new(Reporter *reporter, guint target, const char *name)
{
    Report *report = g_new0(Report, 1);
    report->reporter = reporter;
    report->serial = reporter->next_serial++;
    report->target = target;
    report->name = g_strdup(name);
    return report;
}

void report_free(Report *report)
{
    g_clear_pointer(&report->latest, result_unref);
    g_free(report->name);
    g_free(report->id);
    g_free(report->host_name);
    labels_clear(&report->labels);
    access_clear(&report->access);
    g_free(report);
}

void report_identify(Report *report, const char *name, const char *id)
{
    g_free(report->name);
    report->name = g_strdup(name);
    g_free(report->id);
    report->id = g_strdup(id);
    g_clear_pointer(&report->host_name, g_free);
    labels_clear(&report->labels);
}

/* Two VMs with one address are usually clones that share a machine id or a static setting. */

static guint n_reported(const GuestipResult *result)
{
    return result && result->status == GUESTIP_STATUS_READY ? result->verdict->matches->len : 0;
}

static const char *reported_text(const GuestipResult *result, guint index)
{
    return verdict_match(result->verdict, index)->address->text.text;
}

static void give_up_claims(const Report *report)
{
    GHashTable *claims = report->reporter->claims;

    for (guint i = 0; i < n_reported(report->latest); i++) {
        const Claim *claim = g_hash_table_lookup(claims, reported_text(report->latest, i));
        if (claim && claim->serial == report->serial)
            g_hash_table_remove(claims, reported_text(report->latest, i));
    }
}

static Claim *claim_new(const Report *report)
{
    g_autofree char *name = text_printable(report->name);
    const size_t size = strlen(name) + 1;
    Claim *claim = g_malloc(sizeof *claim + size);

    claim->serial = report->serial;
    memcpy(claim->name, name, size);
    return claim;
}

static void claim_addresses(const Report *report, GuestipResult *result)
{
    GHashTable *claims = report->reporter->claims;
    bool warned = false;

    for (guint i = 0; i < n_reported(result); i++) {
        const char *address = reported_text(result, i);
        const Claim *claim = g_hash_table_lookup(claims, address);
        if (!claim) {
            g_hash_table_insert(claims, g_strdup(address), claim_new(report));
        } else if (claim->serial != report->serial && !warned) {
            result_add_warning(
                result, message_new_printf("%s is also the address of %s. Clones that share a "
                                           "machine id or a static address do this.",
                                           address, claim->name));
            warned = true;
        }
    }
}

/* Results */

static void add_access(GuestipResult *result, const Access *access)
{
    result->access = access_copy(access);
    if (access->host_keys_problem)
        result_add_warning(result, message_new_printf("Its SSH host keys cannot be read. %s",
                                                      access->host_keys_problem));
}

static GuestipResult *make_result(const Report *report, GuestipStatus status, Verdict *verdict,
                                  Circumstances circumstances)
{
    circumstances.vm = report->name;
    circumstances.could_await_start = request_could_await_start(report->reporter->request);
    GuestipResult *result =
        result_new(status, report->reporter->request->criteria, verdict, &circumstances);

    result->id = g_strdup(report->id);
    result->host_name = g_strdup(report->host_name);
    result->labels = labels_copy(&report->labels);
    if (status == GUESTIP_STATUS_READY)
        add_access(result, &report->access);
    result->from_pattern = report->from_pattern;
    give_up_claims(report);
    claim_addresses(report, result);
    return result;
}

static void send_latest(const Report *report, GuestipEventType type)
{
    const GuestipEvent event = {
        .type = type,
        .result = result_ref(report->latest),
        .serial = report->serial,
        .target = report->target,
    };
    event_queue_push(report->reporter->events, &event);
}

static void trace_decision(const Report *report)
{
    const GuestipResult *result = report->latest;

    if (result->status == GUESTIP_STATUS_READY)
        report_trace(report, "ready: %s", verdict_main_address(result->verdict)->text.text);
    else
        report_trace(report, "%s: %s", guestip_status_name(result->status),
                     reason_name(result->reason));
}

void report_change(Report *report, GuestipStatus status, Verdict *verdict,
                   Circumstances circumstances)
{
    GuestipResult *result = make_result(report, status, verdict, circumstances);
    const bool is_news = !report->latest || !results_alike(report->latest, result);

    g_clear_pointer(&report->latest, result_unref);
    report->latest = result;
    if (is_news) {
        trace_decision(report);
        send_latest(report, GUESTIP_EVENT_CHANGE);
    }
}

void report_finish(Report *report, GuestipStatus status, Verdict *verdict,
                   Circumstances circumstances)
{
    if (status == GUESTIP_STATUS_TIMEOUT)
        circumstances.waited_ms = report->reporter->request->timeout_ms;
    else if (status == GUESTIP_STATUS_CANCELLED)
        circumstances.waited_ms = reporter_elapsed_ms(report->reporter);

    report_change(report, status, verdict, circumstances);
    send_latest(report, GUESTIP_EVENT_RESULT);
}

static Circumstances circumstances_of(const GError *error)
{
    return (Circumstances){ .reason = error_reason(error), .answered_ms = -1 };
}

void report_change_to_error(Report *report, GuestipStatus status, const GError *error)
{
    g_autoptr(Verdict) verdict =
        verdict_new_for_error(report->reporter->request->criteria, error, false);
    report_change(report, status, verdict, circumstances_of(error));
}

void report_finish_with_error(Report *report, GuestipStatus status, const GError *error)
{
    g_autoptr(Verdict) verdict =
        verdict_new_for_error(report->reporter->request->criteria, error, true);
    report_finish(report, status, verdict, circumstances_of(error));
}

bool report_is_tracing(const Report *report)
{
    return report->reporter->request->trace;
}

void report_trace(const Report *report, const char *format, ...)
{
    if (!report_is_tracing(report))
        return;

    g_autoptr(GString) line = g_string_new(report->name);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(g_string_append(line, ": "), format, arguments);
    va_end(arguments);

    const GuestipEvent event = {
        .type = GUESTIP_EVENT_TRACE,
        .text = text_excerpt(line->str, TRACE_CHARACTERS),
    };
    event_queue_push(report->reporter->events, &event);
}
