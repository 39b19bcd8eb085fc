/* Converts between the drives of a VM and the blocks that declare them. These are either a list of
 * `disk` blocks, or one `disks` block with a block inside for each bus and slot. */
#pragma once

#include "terraform/providers/telmate/vm/mapping.h"

/* Checks that each `disk` block has the attributes that its kind of drive needs. */
bool drive_blocks_validate(TfCall *call);

void drive_blocks_to_patch(const Conversion *conversion, const TfValue *value);

/* Fills in the form that the state uses already, or `disks` if it has no `disk` block. */
void drive_blocks_read(const Conversion *conversion, TfValue *state);
