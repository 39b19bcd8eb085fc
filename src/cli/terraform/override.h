/* The files of a project that decide what runs under one provider address, and how to swap a
 * peer's for ours and back.
 *
 *   terraform.d/plugins/ADDRESS/             the project's mirror, from which `init` installs
 *   terraform.d/guestip/ADDRESS/lock-entry   the entry that ours replaced; empty if there was none
 *   terraform.d/guestip/ADDRESS/mirror/      what the mirror held before
 *   .terraform/providers/ADDRESS/            what is installed, and runs
 *   .terraform/guestip/ADDRESS/              what was installed before
 */
#pragma once

#include "cli/terraform/lock-file.h"
#include "cli/terraform/transaction.h"
#include "cli/terraform/upstream.h"

typedef struct {
    const UpstreamProvider *peer;
    char *address; /* HOST/NAMESPACE/TYPE */
    char *hash;    /* of our launcher */
    char *mirror;
    char *record;
    char *saved_entry;
    char *saved_mirror;
    char *installed;
    char *saved_installed;
} Slot;

Slot *slot_new(const UpstreamProvider *peer, const char *registry);
void slot_free(Slot *slot);

/* Whether slot_take() has run, and slot_give_back() has not. */
bool slot_is_taken(const Slot *slot, const LockFile *lock);

/* Refuses a slot whose files lead out of the project, where others may share them. */
void slot_check(const Slot *slot, Problems *problems);

/* Puts our launcher in the mirror; with `install`, also in the lock file and among the installed
 * providers, as `init` would. */
void slot_take(const Slot *slot, const char *version, bool install, LockFile *lock,
               Transaction *transaction);

void slot_give_back(const Slot *slot, LockFile *lock, Transaction *transaction);

/* Removes those of the slot's folders, and of their parents, that are empty. */
void slot_tidy(const Slot *slot);
