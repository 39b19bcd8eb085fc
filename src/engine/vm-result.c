/* The result for one VM. */
#include "engine/vm-result.h"

#include "core/advice.h"

#include <string.h>

Access access_copy(const Access *access)
{
    return (Access){
        .host_keys = g_strdupv(access->host_keys),
        .host_keys_problem =
            access->host_keys_problem ? message_copy(access->host_keys_problem) : NULL,
        .address = g_strdup(access->address),
        .port = access->port,
        .tunnel_command = g_strdupv(access->tunnel_command),
    };
}

void access_clear(Access *access)
{
    g_strfreev(access->host_keys);
    message_free(access->host_keys_problem);
    g_free(access->address);
    g_strfreev(access->tunnel_command);
    *access = (Access){ 0 };
}

static void result_clear(void *data)
{
    GuestipResult *result = data;
    g_free(result->name);
    g_free(result->id);
    g_free(result->host_name);
    labels_clear(&result->labels);
    access_clear(&result->access);
    g_free(result->message);
    g_ptr_array_unref(result->warnings);
    message_free(result->unworded_message);
    g_ptr_array_unref(result->unworded_warnings);
    verdict_unref(result->verdict);
}

GuestipResult *result_new(GuestipStatus status, const Criteria *criteria, Verdict *verdict,
                          const Circumstances *circumstances)
{
    GuestipResult *result = g_atomic_rc_box_new0(GuestipResult);
    result->name = g_utf8_make_valid(circumstances->vm, -1);
    result->status = status;
    result->reason = circumstances->reason;
    result->warnings = g_ptr_array_new_with_free_func(g_free);
    result->unworded_warnings = g_ptr_array_new_with_free_func(message_free);
    result->verdict = verdict_ref(verdict);

    if (status != GUESTIP_STATUS_READY) {
        result->unworded_message = explanation_new(criteria, verdict, circumstances);
        result->message = advice_word_message(result->unworded_message);
        return result;
    }
    for (guint i = 0; i < verdict->warnings->len; i++)
        result_add_warning(result, message_copy(verdict->warnings->pdata[i]));
    return result;
}

void result_add_warning(GuestipResult *result, Message *warning)
{
    Message *printable = message_new(NULL);

    message_append_printable(printable, warning, G_MAXSIZE);
    message_free(warning);
    g_ptr_array_add(result->unworded_warnings, printable);
    g_ptr_array_add(result->warnings, advice_word_message(printable));
}

GuestipResult *result_ref(const GuestipResult *result)
{
    return g_atomic_rc_box_acquire((GuestipResult *)result);
}

void result_unref(GuestipResult *result)
{
    g_atomic_rc_box_release_full(result, result_clear);
}

Topic result_source(const GuestipResult *result)
{
    const Verdict *verdict = result->verdict;

    if (result->status == GUESTIP_STATUS_READY)
        return verdict_main_address(verdict)->source;
    if (verdict->agent_answered)
        return TOPIC_AGENT;

    for (guint i = 0; i < verdict->guest->interfaces->len; i++) {
        const GuestInterface *interface = verdict->guest->interfaces->pdata[i];
        if (interface->addresses->len > 0)
            return interface_address(interface, 0)->source;
    }
    return TOPIC_MACHINE;
}

bool result_is_confirmed(const GuestipResult *result)
{
    for (guint i = 0; i < result->verdict->matches->len; i++) {
        if (!verdict_match(result->verdict, i)->address->confirmed)
            return false;
    }
    return result->status == GUESTIP_STATUS_READY;
}

const char *result_second_best(const GuestipResult *result)
{
    if (verdict_second_best(result->verdict) == SECOND_BEST_NONE)
        return NULL;
    return verdict_main_address(result->verdict)->text.text;
}

bool results_alike(const GuestipResult *a, const GuestipResult *b)
{
    return a->status == b->status && a->reason == b->reason && strcmp(a->name, b->name) == 0 &&
           result_source(a) == result_source(b) &&
           result_is_confirmed(a) == result_is_confirmed(b) &&
           g_strcmp0(result_second_best(a), result_second_best(b)) == 0 &&
           string_lists_equal(a->access.host_keys, b->access.host_keys) &&
           lists_equal(a->warnings, b->warnings, g_str_equal) &&
           (a->status != GUESTIP_STATUS_READY || verdicts_match_alike(a->verdict, b->verdict)) &&
           verdicts_see_alike(a->verdict, b->verdict);
}
