/* Lending a client's connection to the Terraform resources. */
#include "engine/borrow.h"

#include "api/client.h"
#include "engine/settings.h"

typedef struct {
    GuestipClient *client;
    Settings *settings;
    const char *uri;
    BorrowFunc func;
    void *data;
    GCancellable *cancellable;

    GAsyncQueue *done; /* gets the loan back, once the two below are set */
    void *value;
    GError *error;
} Loan;

/* The borrower may return, and so drop the queue, before the push has. */
static void hand_back(Loan *loan)
{
    g_autoptr(GAsyncQueue) done = g_async_queue_ref(loan->done);
    g_async_queue_push(done, loan);
}

static void on_task_complete(GObject *source, GAsyncResult *task, void *data)
{
    Loan *loan = data;
    loan->value = g_task_propagate_pointer(G_TASK(task), &loan->error);
    hand_back(loan);
}

static void lend(void *data)
{
    Loan *loan = data;
    const Hypervisor *host =
        engine_get_hypervisor(loan->client->engine, loan->uri, loan->settings, &loan->error);
    if (!host) {
        hand_back(loan);
        return;
    }

    /* What the server did must be reported even after a cancellation, or it would be lost. */
    GTask *task = g_task_new(NULL, loan->cancellable, on_task_complete, loan);
    g_task_set_check_cancellable(task, false);
    loan->func(host->connection, loan->data, task);
}

void *guestip_private_borrow(GuestipClient *client, const char *uri, BorrowFunc func, void *data,
                             GCancellable *cancellable, GError **error)
{
    g_autoptr(Settings) settings = client_settings(client);
    g_autoptr(GAsyncQueue) done = g_async_queue_new();
    Loan loan = { client, settings, uri, func, data, cancellable, .done = done };

    loop_post(client->loop, lend, &loan);
    g_async_queue_pop(done);
    if (loan.error)
        g_propagate_error(error, loan.error);
    return loan.value;
}
