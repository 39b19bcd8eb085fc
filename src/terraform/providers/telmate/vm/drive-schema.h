/* The schema of the blocks that declare a VM's drives. It is generated, since `disks` has a block
 * for each of 57 slots. What these functions give is never freed. */
#pragma once

#include "terraform/plugin/tables.h"

/* The attributes that every disk has, such as `cache`. */
extern const TfAttribute telmate_disk_options[];

/* The attributes that only a disk on a storage has, such as `size`. */
extern const TfAttribute telmate_volume_attributes[];

const TfType *telmate_disk_type(void);
const TfType *telmate_disks_type(void);

/* Gives the type of a block that holds count optional blocks, such as "scsi0" to "scsi30". */
const TfType *telmate_slots_type(const char *prefix, int count, const TfAttribute *rows,
                                 const char *doc);
