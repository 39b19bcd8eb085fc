/* GLib aborts the process when it cannot get a descriptor for a main context, or start a thread for
 * its own use, and so does libvirt, which is built on it. Call these before such a step. They fail
 * with a GFileError whose message gives the cause and the next step. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool resources_check_descriptors(unsigned count, GError **error);
bool resources_check_threads(unsigned count, GError **error);
