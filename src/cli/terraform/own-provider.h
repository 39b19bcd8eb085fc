/* Guestip's own providers lack parts of those that they replace, so a project is checked first. */
#pragma once

#include "cli/terraform/configuration.h"
#include "cli/terraform/provider-program.h"

/* The version that a project's pins ask for: `locked` if they allow it, which may be NULL. Refuses
 * pins that nothing meets, and gives NULL. */
char *own_provider_choose_version(const UpstreamProvider *upstream, const ProviderUsage *usage,
                                  const char *locked, Problems *problems);

/* Refuses all in the configuration and the local states that our provider does not serve. */
void own_provider_check(const UpstreamProvider *upstream, const Configuration *configuration,
                        const ProviderProgram *program, Problems *problems);
