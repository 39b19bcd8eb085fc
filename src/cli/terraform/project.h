/* The Terraform project in the current folder, with the problems found in it and the changes
 * that are being made to it. */
#pragma once

#include "cli/terraform/lock-file.h"

/* A folder of providers inside the project, which `init` searches without being told to. */
#define PROJECT_MIRROR "terraform.d/plugins"

/* The number of parts in HOST/NAMESPACE/TYPE. */
#define ADDRESS_DEPTH 3

typedef struct {
    Problems problems;
    LockFile *lock;
    LockFile *unit_lock; /* the Terragrunt unit's, which is copied over `lock`; or NULL */
    FileTransaction *transaction;
} TerraformProject;

/* Reads the lock file and starts a transaction. If the current folder is a Terragrunt working
 * copy, `unit` is the folder of its unit. Otherwise it is NULL. */
void project_open(TerraformProject *project, const char *unit);

/* Rolls back the changes, unless project_save() has kept them. */
void project_close(TerraformProject *project);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TerraformProject, project_close)

/* Prints the problems, and then keeps the changes and returns true. It returns false if
 * something was refused, a change failed or a signal came. *changed tells whether any file was
 * changed. */
bool project_save(TerraformProject *project, bool *changed);

/* Adds a refusal if any of the last n_parts parts of the path is a symbolic link, since other
 * projects may share what is behind the link. */
void project_refuse_links(TerraformProject *project, const char *path, unsigned n_parts);

/* Returns the folder of Terraform's working data, which is ".terraform" unless TF_DATA_DIR names
 * another. */
const char *project_data_folder(void);
