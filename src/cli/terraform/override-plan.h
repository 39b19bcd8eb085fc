/* Decides which providers of a project get a launcher. */
#pragma once

#include "cli/terraform/override.h"
#include "cli/terraform/provider-program.h"

typedef struct {
    GPtrArray *overrides; /* of Override; those of one upstream provider are next to each other */
    bool needs_init;      /* then `overrides` is not complete */
} OverridePlan;

void override_plan_clear(OverridePlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OverridePlan, override_plan_clear)

/* Takes the lock file's upstream providers. Where one is locked for both OpenTofu and Terraform,
 * and installed for only one of them, the other is left out. */
void override_plan_from_lock_file(OverridePlan *plan, TerraformProject *project);

/* Takes all that `use` is to change, and refuses what stands in the way. The configuration is read
 * only for guestip's own providers, or if the lock file names no upstream provider.
 * was_replaced tells, for each of upstream_providers[], whether 0.1.0 had replaced it. */
void override_plan_for_use(OverridePlan *plan, TerraformProject *project,
                           const ProviderProgram *program, const bool was_replaced[N_UPSTREAMS]);

/* Takes every release of an upstream provider of which the project has a trace. */
void override_plan_for_undo(OverridePlan *plan, TerraformProject *project);
