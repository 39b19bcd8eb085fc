/* Interprets the `disk` blocks of a libvirt_domain, without asking the host. `disk` is one block,
 * and `disks` is a list of them. */
#pragma once

#include "terraform/plugin/value.h"

typedef enum {
    DISK_BUS_VIRTIO,
    DISK_BUS_SCSI,
    DISK_BUS_IDE, /* for CD-ROMs, and nothing else */
    N_DISK_BUSES,
} DiskBus;

DiskBus disk_bus(const TfValue *disk);
const char *disk_bus_name(DiskBus bus);

/* Returns the name of the target with that number on a bus: vda to vdz, then vdaa. */
char *disk_target_name(DiskBus bus, size_t number);

/* Returns the number that the block with that index has on its bus in a new domain. */
size_t disk_target_number(const TfValue *disks, size_t index);

/* Returns the attribute that gives the block's source, such as "volume_id". */
const char *disk_source_attribute(const TfValue *disk);

/* Returns the source in a canonical spelling, or NULL if it is not known yet. */
char *disk_source(const TfValue *disk);
/* Whether the source is a file or URL whose name has that ending. */
bool disk_file_ends_with(const TfValue *disk, const char *suffix);
bool disk_same_source(const TfValue *stored, const TfValue *configured);

/* Returns the index of the system disk, which is the first that is not a CD-ROM, or -1. */
int disks_find_system(const TfValue *disks);
/* Whether two lists of blocks give a guest the same disks in the same places. */
bool disks_are_same(const TfValue *stored, const TfValue *configured);
