/* The project in the current folder, and the changes that are being made to it. */
#pragma once

#include "cli/terraform/lock-file.h"

/* The project's own provider mirror, which `init` searches without being told to. */
#define PROJECT_MIRROR "terraform.d/plugins"

/* The number of parts in HOST/NAMESPACE/TYPE. */
#define ADDRESS_DEPTH 3

typedef struct {
    Problems problems;
    LockFile *lock;
    LockFile *unit_lock; /* what Terragrunt copies over `lock` at each run; or NULL */
    FileTransaction *transaction;
} TerraformProject;

/* unit is the folder of the Terragrunt unit whose working copy this is, or NULL. */
void project_open(TerraformProject *project, const char *unit);

/* Takes back whatever has not been saved. */
void project_close(TerraformProject *project);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TerraformProject, project_close)

/* Prints the problems. Then keeps the changes and returns true, unless something was refused, a
 * change failed or a signal came. */
bool project_save(TerraformProject *project, bool *changed);

/* Refuses a path that leads through a symbolic link in its last n_parts, since other projects may
 * share what is behind the link. */
void project_refuse_links(TerraformProject *project, const char *path, unsigned n_parts);

/* Terraform's working data: ".terraform", or what TF_DATA_DIR says. */
const char *project_data_folder(void);
