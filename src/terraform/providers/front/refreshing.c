/* Looks at a VM while the upstream provider reads it, and decides which stored addresses stay. */
#include "terraform/providers/front/refreshing.h"

#include "terraform/providers/front/waiting.h"
#include "terraform/wait/advice.h"
#include "terraform/wait/refresh.h"
#include "terraform/wait/shared-address.h"

struct AddressRefresh {
    FrontRequest *request;
    const TfValue *prior;
    GThread *early_look; /* NULL if there is none, or once it has been joined */

    /* What the latest look has found. Both are NULL if there was nothing to ask. */
    VmWait *wait;
    GError *error;
};

static void look(AddressRefresh *refresh, const TfValue *state)
{
    const WaitSettings settings = refresh->request->resource->read_settings(state);

    g_clear_pointer(&refresh->wait, vm_wait_free);
    g_clear_error(&refresh->error);
    waiting_ask_hypervisor(refresh->request, state, &settings, GUESTIP_MODE_GET, &refresh->wait,
                           &refresh->error);
}

static void *look_with_stored_settings(void *data)
{
    AddressRefresh *refresh = data;

    look(refresh, refresh->prior);
    return NULL;
}

AddressRefresh *refreshing_start(FrontRequest *request, const TfValue *prior)
{
    AddressRefresh *refresh = g_new0(AddressRefresh, 1);

    refresh->request = request;
    refresh->prior = prior;
    /* A provider whose wait cannot be switched off may spend seconds in a read. A look from before
     * that wait could miss the address that ended it. */
    if (prior && front_request_can_wait(request) && request->resource->switch_off)
        refresh->early_look = g_thread_try_new("look", look_with_stored_settings, refresh, NULL);
    return refresh;
}

/* Waits for the early look, and tells whether there was one. */
static bool join_early_look(AddressRefresh *refresh)
{
    if (!refresh->early_look)
        return false;
    g_thread_join(g_steal_pointer(&refresh->early_look));
    return true;
}

void refreshing_free(AddressRefresh *refresh)
{
    join_early_look(refresh);
    vm_wait_free(refresh->wait);
    g_clear_error(&refresh->error);
    g_free(refresh);
}

static bool is_blank(const TfValue *value)
{
    return tf_is_empty(value, NULL) && tf_value_kind(value) != TF_BOOL &&
           tf_value_kind(value) != TF_NUMBER;
}

/* HashiCorp's SDK turns null into "" or [] in the first read after a create, which changes no wait.
 * False and 0 do differ from null here, as for a NIC that is `enabled` unless it says otherwise. */
static bool is_same_setting(const TfValue *stored, const TfValue *read)
{
    const size_t count = tf_count(stored, NULL);

    if (count == 0 || count != tf_count(read, NULL))
        return tf_value_equal(stored, read) || (is_blank(stored) && is_blank(read));
    for (size_t i = 0; i < count; i++) {
        if (g_strcmp0(tf_key(stored, NULL, i), tf_key(read, NULL, i)) != 0 ||
            !is_same_setting(tf_item(stored, NULL, i), tf_item(read, NULL, i)))
            return false;
    }
    return true;
}

static bool settings_are_as_stored(const AddressRefresh *refresh, const TfValue *state)
{
    for (size_t i = 0; i < tf_count(state, NULL); i++) {
        const char *name = tf_key(state, NULL, i);

        if (!g_strv_contains(refresh->request->resource->outputs, name) &&
            !is_same_setting(tf_member(refresh->prior, name), tf_member(state, name)))
            return false;
    }
    return true;
}

/* The upstream provider has read the VM without waiting, so its outputs are empty. This puts back
 * each one that the prior state has, and tells whether that has them all. After an import it does
 * not. */
static bool keep_outputs(const FrontedResource *resource, const TfValue *prior, TfValue *state)
{
    bool has_all = true;

    for (const char *const *output = resource->outputs; *output; output++) {
        if (!tf_has_member(state, *output))
            continue;
        if (tf_is_null(prior, *output))
            has_all = false;
        else
            tf_set_member(state, *output, tf_value_copy(tf_member(prior, *output)));
    }
    return has_all;
}

static void warn_if_hypervisor_not_reached(FrontRequest *request, const GuestipResult *result)
{
    if (!guestip_result_is_unchecked(result))
        return;

    g_autofree char *message = tf_advice_message(result, request->call->resource);
    tf_warning(request->call, NULL, "The VM's addresses were not refreshed", "%s", message);
}

static void store_look(const AddressRefresh *refresh, TfValue *state)
{
    FrontRequest *request = refresh->request;
    const GuestipResult *result = vm_wait_get_result(refresh->wait);

    warn_if_hypervisor_not_reached(request, result);
    warn_of_shared_address(request->call, NULL, result);

    const VmRefresh outcome = vm_wait_refresh(refresh->wait, state);
    const bool has_outputs = keep_outputs(request->resource, refresh->prior, state);
    if (outcome == VM_REFRESH_RENEWED || outcome == VM_REFRESH_LOST || !has_outputs)
        waiting_store_outputs(request, state, result);
    if (tf_is_null(state, "addresses"))
        results_clear(state);
}

void refreshing_finish(AddressRefresh *refresh, TfValue *state)
{
    FrontRequest *request = refresh->request;
    const WaitSettings settings = request->resource->read_settings(state);

    if (!join_early_look(refresh) || !settings_are_as_stored(refresh, state))
        look(refresh, state);

    if (refresh->error)
        tf_warning(request->call, NULL, "The VM's addresses were not refreshed", "%s",
                   refresh->error->message);
    if (refresh->error || !request->hypervisor)
        keep_outputs(request->resource, refresh->prior, state);
    else if (!refresh->wait || waiting_lacks_source(&settings, refresh->wait))
        waiting_store_nothing(request, state);
    else
        store_look(refresh, state);
}
