/* guestip's own providers lack some parts of the upstream providers that they replace. These
 * functions check beforehand that a project needs none of those parts. */
#pragma once

#include "cli/terraform/configuration.h"
#include "cli/terraform/provider-program.h"

/* Returns a version that the project's constraints allow, and prefers `locked`, which may be
 * NULL. If no version meets them, this adds a refusal and returns NULL. */
char *own_provider_choose_version(const UpstreamProvider *upstream, const ProviderUsage *usage,
                                  const char *locked, Problems *problems);

/* Adds a refusal for everything in the configuration and the local states that guestip's own
 * provider does not have. */
void own_provider_check(const UpstreamProvider *upstream, const Configuration *configuration,
                        const ProviderProgram *program, Problems *problems);
