/* Ends a handler's call when the host has frozen.
 *
 * A libvirt call cannot be cancelled, and waits for ever on a host that has stopped answering. So
 * each handler runs on a thread of its own, which is left behind if need be. That has the effect of
 * a crash, from which the next apply recovers. */
#pragma once

#include "terraform/plugin/tables.h"

/* Copies of the resources in a NULL-terminated list, whose handlers are supervised. They live as
 * long as the process. */
const TfResource *const *handler_thread_wrap_resources(const TfResource *const *resources);
