/* Checking that the process can still open descriptors and start threads.
 *
 * GLib aborts the process when it cannot get a descriptor for a main context, or start a thread for
 * its own use. So does libvirt, which is built on it. Call these functions before such a step. They
 * fail with a GFileError whose message gives the cause and what to do about it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool resources_check_descriptors(unsigned count, GError **error);
bool resources_check_threads(unsigned count, GError **error);
