/* Running a script on a node, for the two things that Proxmox's API cannot do: storing a snippet,
 * and importing an image that is kept among the ISOs. */
#pragma once

#include "terraform/resources/proxmox/job.h"

/* Runs script with sh -e, where the arguments are $1, $2, ... and `privileged COMMAND` uses sudo
 * if the user is not root and may use it. Its input is the descriptor, or empty for -1. */
bool ssh_run_script(Job *job, const char *node, const char *script, const char *const *arguments,
                    int input, GError **error);
