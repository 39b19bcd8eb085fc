/* The project's dependency lock file. Editing one entry leaves every other byte as it is. */
#pragma once

#include "cli/terraform/problems.h"

#define LOCK_FILE ".terraform.lock.hcl"

typedef struct LockFile LockFile;

/* One that is missing, or that was refused, has no entries. */
LockFile *lock_file_load(Problems *problems);
void lock_file_free(LockFile *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LockFile, lock_file_free)

/* These read the file as it was loaded. An address is HOST/NAMESPACE/TYPE. */

/* The body of that address's entry, or NULL. */
const Node *lock_file_find(const LockFile *lock, const char *address);
char *lock_file_entry_text(const LockFile *lock, const char *address);
bool lock_file_has_hash(const LockFile *lock, const char *address, const char *hash);

/* These edit it, each address at most once. */

/* Makes hash the only one that is accepted. Beside the old ones, the peer would go on running. */
void lock_file_pin(LockFile *lock, const char *address, const char *version, const char *hash);

/* Replaces an entry with that text; "" removes it. */
void lock_file_replace(LockFile *lock, const char *address, const char *text);

/* The edited text; NULL if no entry is left. */
char *lock_file_to_text(const LockFile *lock);
