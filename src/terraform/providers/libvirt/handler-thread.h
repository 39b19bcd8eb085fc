/* Runs each handler on a thread of its own, so that a frozen host cannot hang Terraform.
 *
 * A libvirt call cannot be cancelled, and waits for ever on a host that has stopped answering. In
 * that case the thread is left behind, and Terraform gets an error. The effect is that of a crash,
 * from which the next apply recovers. */
#pragma once

#include "terraform/plugin/tables.h"

/* Returns copies of the resources in a NULL-terminated list, whose handlers run on such threads.
 * The copies live as long as the process. */
const TfResource *const *handler_thread_wrap_resources(const TfResource *const *resources);
