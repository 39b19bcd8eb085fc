/* Decides which provider packages of a project get a launcher or lose one, and whether each
 * launcher starts the front or guestip's own provider. Nothing is changed here. */
#pragma once

#include "cli/terraform/override.h"
#include "cli/terraform/provider-program.h"

typedef struct {
    GPtrArray *overrides; /* of Override; those of one upstream provider are next to each other */
    bool needs_init;      /* `init` must run first, and `overrides` is not complete */
} OverridePlan;

void override_plan_clear(OverridePlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OverridePlan, override_plan_clear)

/* Plans an override for each upstream provider in the lock file, as --check needs. If a provider
 * is locked for both OpenTofu and Terraform, and installed for only one of them, the other is
 * left out. */
void override_plan_from_lock_file(OverridePlan *plan, TerraformProject *project);

/* Plans all that `use` is to change, and adds a refusal for whatever stands in the way. The
 * configuration is read only for guestip's own providers, or if the lock file names no upstream
 * provider. was_replaced tells, for each of upstream_providers[], whether guestip 0.1.0 had
 * replaced it. */
void override_plan_for_use(OverridePlan *plan, TerraformProject *project,
                           const ProviderProgram *program, const bool was_replaced[N_UPSTREAMS]);

/* Plans an override for every release of an upstream provider that is locked, installed or in
 * the project's mirror, so that --undo misses none. */
void override_plan_for_undo(OverridePlan *plan, TerraformProject *project);
