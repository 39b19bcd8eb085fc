/* A dependency lock file. An edit leaves every other byte as it is, and can be reversed exactly.
 * An address is HOST/NAMESPACE/TYPE. */
#pragma once

#include "cli/terraform/problems.h"
#include "cli/terraform/transaction.h"

#define LOCK_FILE ".terraform.lock.hcl"

typedef struct LockFile LockFile;

/* One that is missing, or that was refused, has no entries. */
LockFile *lock_file_load(const char *path, Problems *problems);
void lock_file_free(LockFile *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LockFile, lock_file_free)

/* Writes the file if it was edited, or removes it if no entry is left. */
void lock_file_save(const LockFile *lock, FileTransaction *transaction);

GStrv lock_file_addresses(const LockFile *lock);

/* NULL if there is no such entry. It lasts until the next edit. */
const char *lock_file_version(const LockFile *lock, const char *address);

unsigned lock_file_count_hashes(const LockFile *lock, const char *address);
bool lock_file_has_hash(const LockFile *lock, const char *address, const char *hash);

/* Whether Terraform would run a package with that hash. An entry without hashes accepts any. */
bool lock_file_accepts(const LockFile *lock, const char *address, const char *hash);

/* Does nothing if the entry accepts the hash already, or is missing. */
void lock_file_add_hash(LockFile *lock, const char *address, const char *hash);

/* Does nothing if it is the only hash, since the entry would then accept any package. */
void lock_file_remove_hash(LockFile *lock, const char *address, const char *hash);

/* "" if there is no such entry. */
char *lock_file_entry_text(const LockFile *lock, const char *address);

/* Replaces or adds an entry; "" removes it. Does nothing, and fails, if the text is malformed. */
bool lock_file_set_entry(LockFile *lock, const char *address, const char *text);

/* Makes the entry name that version and that hash alone. */
void lock_file_pin(LockFile *lock, const char *address, const char *version, const char *hash);
