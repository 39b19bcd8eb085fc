/* Turns results into the hosts of a file that another program will trust. */
#pragma once

#include "cli/output/formats.h"

/* Appends the ready VMs among results (of GuestipResult) in that format. A name that the format
 * cannot hold, or that is taken, is changed, with a warning on standard error. */
void host_entries_append(GString *out, const Format *format, const GPtrArray *results);
