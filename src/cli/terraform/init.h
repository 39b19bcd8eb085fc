/* Runs `tofu init`, `terraform init` or `terragrunt init` in the current folder, for a project
 * whose providers are not installed yet. */
#pragma once

#include <stdbool.h>

/* Runs `init` if is_allowed is set, or if the user agrees on the terminal. Otherwise it prints
 * what to run. Returns whether `init` ran and succeeded. */
bool init_offer(bool is_allowed);
