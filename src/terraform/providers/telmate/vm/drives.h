/* Makes, moves and grows the volumes behind a VM's drives. Editing a drive's option neither moves
 * nor grows its volume, so those take requests of their own. */
#pragma once

#include "terraform/providers/telmate/vm/config-patch.h"
#include "terraform/providers/telmate/vm/server-vm.h"

/* Gives the option's text that creates the drive in an empty slot, or NULL if the slot is
 * ignored. */
char *drive_print_new(const PatchOption *wanted);

/* Tells whether the drive in the slot has to be taken out first, as when a CD-ROM replaces a
 * disk. */
bool drive_must_be_detached(const PatchOption *change, const StringMap *options);

/* Tells whether the change moves the drive's volume to another storage or format. */
bool drive_will_move(const PatchOption *change, const StringMap *options);
/* These succeed without a request if the change asks for no move, or for no larger size. */
bool drive_move(ServerVm *vm, const PatchOption *change, GError **error);
bool drive_grow(ServerVm *vm, const PatchOption *change, GError **error);

/* Adds an error to the call if the change asks for a disk smaller than bytes. */
bool drive_refuse_shrinking(TfCall *call, const PatchOption *change, int64_t bytes);
/* Adds an error to the call if the changes would shrink a disk in options, or change the type of an
 * EFI disk or a TPM. */
bool drives_check(TfCall *call, const ConfigPatch *changes, const StringMap *options);
