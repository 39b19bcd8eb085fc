/* Runs `init` in the current folder, where the providers are not installed yet. */
#pragma once

#include <stdbool.h>

/* Unless it is allowed already, asks on the terminal; with no terminal, says what to run. Returns
 * whether `init` ran and succeeded. */
bool init_offer(bool is_allowed);
