/* Applies a change to a VM. The upstream provider makes the change, and then the front waits.
 *
 * Once the upstream provider has reported a VM, nothing here may fail the gRPC call, or Terraform
 * would never record that VM. Any later trouble becomes a diagnostic beside the state. */
#include "terraform/providers/front/front-methods.h"
#include "terraform/providers/front/new-vm-record.h"
#include "terraform/providers/front/upstream-wait.h"
#include "terraform/providers/front/waiting.h"

typedef struct {
    FrontRequest *request;
    Pb__ChangeRequest *message;
    TfValue *prior, *planned; /* as Terraform sent them; null for a create and for a delete */
    TfValue *config;          /* without the additions */
    TfValue *arguments;       /* the value from which the user's rules and `ready` are taken */

    Pb__ApplyReply *reply;
    TfValue *state; /* the new state, which gets the additions last */
    /* The provider's own wait could not be switched off, and has run out of time. */
    bool upstream_timed_out;
    NewVmRecord *record; /* only for a create */
} VmChange;

static void copy_member(TfValue *to, const TfValue *from, const char *name)
{
    if (tf_has_member(to, name))
        tf_set_member(to, name, tf_value_copy(tf_member(from, name)));
}

static void copy_outputs(const VmChange *change, const TfValue *from)
{
    for (const char *const *output = change->request->resource->outputs; *output; output++)
        copy_member(change->state, from, *output);
}

static bool has_failed(const VmChange *change)
{
    return tf_failed(change->request->call) ||
           message_diagnostics_have_error(change->reply->diagnostics, change->reply->n_diagnostics);
}

/* Has the upstream provider apply a change, and sets the reply and the state from its answer.
 * Neither `prior` nor `planned` has the additions. */
static bool call_upstream(VmChange *change, const TfValue *prior, const TfValue *planned,
                          GError **error)
{
    FrontRequest *request = change->request;
    TfValue *sent_prior = front_request_keep(request, tf_value_copy(prior));
    TfValue *sent_planned = front_request_keep(request, tf_value_copy(planned));
    const bool switched = upstream_wait_switch_off(request, !prior, sent_prior, sent_planned);
    TfValue *state = NULL;

    change->message->prior = front_request_encode(request, sent_prior);
    change->message->planned = front_request_encode(request, sent_planned);
    change->message->config = front_request_encode(request, change->config);

    Pb__ApplyReply *reply =
        front_request_call(request, NULL, change->message, &pb__apply_reply__descriptor, error);
    if (!reply || !front_request_decode(request, reply->state, &state, error))
        return false;

    if (switched && state)
        request->resource->switch_back(planned, state);
    if (front_request_can_wait(request) &&
        upstream_wait_drop_warning(request, &reply->diagnostics, &reply->n_diagnostics))
        change->upstream_timed_out = !switched;
    change->reply = reply;
    change->state = state;
    return true;
}

/* Starts a VM that has been created off, by sending the upstream provider an update. */
static void start_new_vm(VmChange *change, const char *power_attribute)
{
    const Pb__ApplyReply *created = change->reply;
    g_autoptr(TfValue) started = tf_value_copy(change->state);
    TfValue *stopped = change->state;
    g_autoptr(GError) error = NULL;

    tf_set_bool(started, power_attribute, true);
    if (!call_upstream(change, stopped, started, &error)) {
        tf_error(change->request->call, NULL, "Cannot start the VM", "%s", error->message);
        return;
    }
    change->state = change->state ?: stopped;
    change->reply->diagnostics =
        arena_join(change->request->arena, change->reply->diagnostics,
                   &change->reply->n_diagnostics, created->diagnostics, created->n_diagnostics);
}

/* Where the upstream provider's own wait cannot be switched off in a create, it may last long
 * after the rules are met. Creating the VM off and then starting it avoids that wait. */
static const char *find_power_attribute(const VmChange *change)
{
    const FrontedResource *resource = change->request->resource;

    if (!resource->power_attribute || !front_request_can_wait(change->request) ||
        !waiting_is_customised(change->request, change->arguments))
        return NULL;
    return resource->power_attribute(change->planned);
}

static bool create(VmChange *change, GError **error)
{
    FrontRequest *request = change->request;
    const char *power_attribute = find_power_attribute(change);
    TfValue *planned = front_request_strip(request, change->planned);

    change->record = new_vm_record_new(request, change->config, planned);
    if (!new_vm_record_recover(change->record, change->message, &change->reply, &change->state,
                               error))
        return false;
    if (!change->reply) {
        TfValue *first = front_request_keep(request, tf_value_copy(planned));

        if (power_attribute)
            tf_set_bool(first, power_attribute, false);
        if (!call_upstream(change, NULL, first, error))
            return false;
        if (change->state && !has_failed(change))
            new_vm_record_write(change->record, change->reply, change->state);
    }
    if (power_attribute && change->state && !has_failed(change) &&
        !tf_get_bool(change->state, power_attribute))
        start_new_vm(change, power_attribute);
    return true;
}

/* If only the additions change, the upstream provider is not called, since some providers restart
 * the VM in every update. */
static bool update(VmChange *change, GError **error)
{
    FrontRequest *request = change->request;
    TfValue *prior = front_request_strip(request, change->prior);

    change->state = front_request_strip(request, change->planned);
    copy_outputs(change, prior);
    if (!tf_value_equal(change->state, prior))
        return call_upstream(change, prior, front_request_strip(request, change->planned), error);

    const Pb__ApplyRequest *rest =
        message_convert(request->arena, change->message, &pb__apply_request__descriptor);

    change->reply = arena_message(request->arena, &pb__apply_reply__descriptor);
    change->reply->private_data = change->message->private_data;
    if (rest)
        change->reply->identity = rest->planned_identity;
    return true;
}

/* An output that the plan showed as known must keep that value, or Terraform reports an error. */
static void restore_known_outputs(const VmChange *change)
{
    for (const char *const *output = change->request->resource->outputs; *output; output++) {
        if (tf_is_known(change->planned, *output))
            copy_member(change->state, change->planned, *output);
    }
}

/* Puts the additions into the new state, and waits if the plan said that it would. */
static void complete_state(VmChange *change)
{
    FrontRequest *request = change->request;

    if (!change->planned || has_failed(change)) {
        additions_insert(request->additions, change->state, change->prior ?: change->arguments,
                         change->prior);
        if (change->prior)
            copy_outputs(change, change->prior);
        return;
    }

    additions_insert(request->additions, change->state, change->arguments, change->prior);
    if (tf_is_unknown(change->planned, "addresses"))
        waiting_run(request, change->state, change->upstream_timed_out);
    restore_known_outputs(change);

    /* After a failed wait the state gets the old rules back, so that the next apply waits again. */
    if (change->prior && has_failed(change)) {
        g_autoptr(TfValue) waited = tf_value_copy(change->state);

        additions_insert(request->additions, change->state, change->prior, waited);
    }
}

/* The rules come from the plan, since only the plan heeds `ignore_changes`. But the upstream
 * provider may plan the whole list of NICs as unknown, and then they come from the configuration.
 */
static TfValue *find_arguments(FrontRequest *request, const TfValue *planned, const TfValue *config)
{
    const char *nics = request->resource->nics;
    TfValue *arguments = front_request_keep(request, tf_value_copy(planned));

    if (tf_is_unknown(planned, nics))
        tf_set(arguments, nics, tf_value_copy(tf_get(config, nics)));
    return arguments;
}

static bool make_change(VmChange *change, GError **error)
{
    if (!change->planned)
        return call_upstream(change, front_request_strip(change->request, change->prior), NULL,
                             error);
    return change->prior ? update(change, error) : create(change, error);
}

GBytes *front_apply(FrontRequest *request, GError **error)
{
    Pb__ChangeRequest *message =
        front_request_unpack(request, &pb__change_request__descriptor, error);
    VmChange change = { request, .message = message };
    TfValue *config = NULL;

    if (!message || !front_request_decode(request, message->prior, &change.prior, error) ||
        !front_request_decode(request, message->planned, &change.planned, error) ||
        !front_request_decode(request, message->config, &config, error))
        return NULL;
    change.config = front_request_strip(request, config);
    change.arguments = find_arguments(request, change.planned, config);
    if (!make_change(&change, error))
        return NULL;

    if (change.state) {
        complete_state(&change);
        change.reply->state = front_request_encode(request, change.state);
    }
    front_request_add_diagnostics(request, &change.reply->diagnostics,
                                  &change.reply->n_diagnostics);

    GBytes *reply = message_pack(change.reply);
    /* If Terraform has gone, it will not get this reply, and the next apply needs the record. */
    if (change.record && change.state &&
        !g_cancellable_is_cancelled(request->front->terraform_exited))
        new_vm_record_remove(change.record);
    return reply;
}
