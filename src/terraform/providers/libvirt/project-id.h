/* Identifies the Terraform project and command that the provider runs for. What the provider
 * creates is labelled with both, so that a later apply can recognise what a killed one left
 * behind. */
#pragma once

/* This is the same for every command in this folder and workspace, on a machine of this name. It is
 * a digest, so it reveals none of the three. */
const char *project_id(void);

/* This differs for each start of the provider. An object with the current run's id belongs to
 * another resource of the same apply, and so must not be adopted. */
const char *project_run_id(void);
