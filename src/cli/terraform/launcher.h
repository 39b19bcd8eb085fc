/* The short script that Terraform starts in place of a provider's program. */
#pragma once

#include "cli/terraform/upstream-provider.h"

/* The file name that Terraform prefers to all others in a provider's package. */
char *launcher_name(const UpstreamProvider *upstream);

/* A launcher for guestip's own provider, or else for the front. */
char *launcher_text(const UpstreamProvider *upstream, bool own);

/* The launcher of the terraform.local providers, which 0.1.0 also put into projects. */
extern const char launcher_mirror_text[];

/* Whether a file that starts with these bytes is one of our launchers. */
bool launcher_recognise(const char *contents, size_t size);
