/* A VM's drives, whose volumes are made, moved and grown apart from their properties. */
#pragma once

#include "terraform/providers/telmate/vm/server-vm.h"
#include "terraform/providers/telmate/vm/config-patch.h"

/* The option's text for an empty slot; NULL if there is nothing to put there yet. */
char *drive_print_new(const SpecOption *wanted);

/* Whether what is in the slot has to leave it before the change can be made. */
bool drive_is_in_the_way(const SpecOption *change, const Texts *options);

/* Keys are enrolled only as an EFI disk is made, so a change to them takes a new one. */
bool drive_changes_keys(const SpecOption *change, const Texts *options);

/* Whether the change moves the drive's volume to another storage or format. */
bool drive_will_move(const SpecOption *change, const Texts *options);
/* These do nothing where the change does not call for it. */
bool drive_move(Guest *guest, const SpecOption *change, GError **error);
bool drive_grow(Guest *guest, const SpecOption *change, GError **error);

/* Fails, at the attribute, if the change asks for less than that many bytes. */
bool drive_refuse_shrinking(TfCall *call, const SpecOption *change, int64_t bytes);
/* Refuses that, and what else cannot be done to the disks that a VM or a clone's source has. */
bool drives_check(TfCall *call, const Spec *changes, const Texts *options);
