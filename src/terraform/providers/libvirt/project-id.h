/* Who is making things on the host, so that a later apply can tell what a killed one has left. */
#pragma once

/* The same for every command in this folder and workspace, on this machine. It is a digest, and
 * shows none of them. */
const char *project_id(void);

/* Different for each start of the provider. What this run has made belongs to another resource of
 * the same apply, and is no leftover. */
const char *project_run_id(void);
