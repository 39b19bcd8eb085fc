/* Decides which providers of a project get a launcher. */
#pragma once

#include "cli/terraform/override.h"
#include "cli/terraform/provider-program.h"

typedef struct {
    GPtrArray *overrides; /* of Override; those of one upstream provider are next to each other */
    bool needs_init;      /* then `overrides` is not complete */
} Selection;

void selection_clear(Selection *selection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Selection, selection_clear)

/* Takes the lock file's upstream providers. Where one is locked for both OpenTofu and Terraform,
 * and installed for only one of them, the other is left out. */
void selection_from_lock_file(Selection *selection, Project *project);

/* Takes all that `use` is to change, and refuses what stands in the way. The configuration is read
 * only for guestip's own providers, or if the lock file names no upstream provider.
 * was_replaced tells, for each of upstreams[], whether 0.1.0 had replaced it. */
void selection_for_use(Selection *selection, Project *project, const ProviderProgram *program,
                       const bool was_replaced[N_UPSTREAMS]);

/* Takes every release of an upstream provider of which the project has a trace. */
void selection_for_undo(Selection *selection, Project *project);
