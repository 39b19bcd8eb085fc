/* The user's own settings for tofu and terraform, where they bear on a project's mirror. */
#pragma once

#include "cli/terraform/configuration.h"

/* Refuses those that would harm other projects or keep a peer running, and warns of the rest. */
void settings_check(const Project *project, Problems *problems);
