/* Reads and edits a project's .terraform.lock.hcl, which has an entry for each provider with its
 * version and the hashes of its packages. An edit leaves every other byte as it is, so that it
 * can be reversed exactly.
 *
 * An `address` names a provider as HOST/NAMESPACE/TYPE. */
#pragma once

#include "cli/terraform/paths.h"
#include "cli/terraform/problems.h"
#include "cli/terraform/transaction.h"

#define LOCK_FILE ".terraform.lock.hcl"

typedef struct LockFile LockFile;

/* This never returns NULL. If the file is missing, the result has no entries. If it is malformed
 * or a symbolic link, the result has none either, and a refusal is added. */
LockFile *lock_file_load(const char *path, Problems *problems);
void lock_file_free(LockFile *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LockFile, lock_file_free)

/* Writes the file if it was edited, or removes it if no entry is left. */
void lock_file_save(const LockFile *lock, FileTransaction *transaction);

/* Returns the address of each entry. */
GStrv lock_file_addresses(const LockFile *lock);

/* Returns the locked version, or NULL if there is no such entry. The string lasts until the next
 * edit. */
const char *lock_file_version(const LockFile *lock, const char *address);

unsigned lock_file_count_hashes(const LockFile *lock, const char *address);
bool lock_file_has_hash(const LockFile *lock, const char *address, const char *hash);

/* Whether Terraform would run a package with that hash. An entry without hashes accepts any. */
bool lock_file_accepts(const LockFile *lock, const char *address, const char *hash);

/* Adds a hash to the entry, unless the entry is missing or accepts that hash already. */
void lock_file_add_hash(LockFile *lock, const char *address, const char *hash);

/* Removes a hash from the entry, unless it is the only one. An entry without hashes would accept
 * any package. */
void lock_file_remove_hash(LockFile *lock, const char *address, const char *hash);

/* Returns the whole text of the entry, or "" if there is no such entry. */
char *lock_file_entry_text(const LockFile *lock, const char *address);

/* Replaces or adds the entry, or removes it if the text is "". If the text is malformed, this
 * changes nothing and returns false. */
bool lock_file_set_entry(LockFile *lock, const char *address, const char *text);

/* Makes the entry have that version and only that hash. Its constraints stay. */
void lock_file_pin(LockFile *lock, const char *address, const char *version, const char *hash);
