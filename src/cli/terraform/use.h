/* `guestip terraform use`, which makes the VMs of one Terraform or OpenTofu project wait through
 * guestip.
 *
 * The project names an upstream provider, which is one that others make, such as bpg/proxmox.
 * `use` adds a launcher script to that provider's installed package, so that Terraform starts
 * guestip instead. guestip then runs either its front, which passes everything but the waiting
 * on to the upstream provider, or its own provider in place of the upstream one.
 *
 * override-plan.h decides which packages get a launcher, and override.h adds and removes one.
 * All changes go through one transaction, so a project is changed whole or not at all. */
#pragma once

#include <stdbool.h>

typedef struct {
    const char *folder; /* the value of --chdir; NULL means the current folder */
    bool undo;
    bool check;
    bool init; /* `init` may be run without asking */
} UseOptions;

/* Returns the status to exit with. */
int terraform_use(const UseOptions *options);
