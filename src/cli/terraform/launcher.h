/* A launcher is a short shell script that Terraform starts in place of a provider's program, and
 * that starts guestip. Its text is in src/terraform/override-launcher.sh. */
#pragma once

#include "cli/terraform/upstream-provider.h"

/* Returns the launcher's file name, such as "terraform-provider-proxmox". Terraform starts this
 * in preference to the upstream program, whose name goes on with a version. */
char *launcher_name(const UpstreamProvider *upstream);

/* Returns the text of a launcher that starts guestip's own provider if `own` is set, and
 * otherwise the front. */
char *launcher_text(const UpstreamProvider *upstream, bool own);

/* The text of the launcher in the packages of the terraform.local providers. guestip 0.1.0 also
 * put it into projects. */
extern const char launcher_mirror_text[];

/* Whether a file that starts with these bytes is one of our launchers. */
bool launcher_recognise(const char *contents, size_t size);
