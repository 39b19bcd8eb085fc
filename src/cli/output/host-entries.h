/* Prepares results for the formats that are lists of hosts, such as /etc/hosts and ssh's
 * configuration. Other programs trust those files, so each VM needs a name that is safe and
 * unique. */
#pragma once

#include "cli/output/formats.h"

/* Appends the ready VMs among `results`, which holds GuestipResults, in that format. If the
 * format cannot hold a VM's name, or another VM has it, the name is changed, with a warning on
 * standard error. */
void host_entries_append(GString *out, const Format *format, const GPtrArray *results);
