/* For the Terraform resources, which create VMs over the connection that waits for them. Private:
 * the modules ship with the library, and nobody else may call this. */
#pragma once

#include "hypervisors/backend.h"

/* Runs on the engine's loop, and completes the task as a back end's entry does, with a pointer. */
typedef void (*BorrowFunc)(Connection *connection, void *data, GTask *task);

/* Calls func with the client's connection to uri (NULL: the client's own), and blocks until its
 * task is complete. The task carries cancellable, which func may heed. Gives the task's pointer. */
GUESTIP_API void *guestip_private_borrow(GuestipClient *client, const char *uri, BorrowFunc func,
                                         void *data, GCancellable *cancellable, GError **error);
