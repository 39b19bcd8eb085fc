/* What a `disk` block says, without a look at the host. */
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

/* The name of the target with that number on a bus: vda to vdz, then vdaa. */
char *disk_target_name(DiskBus bus, size_t number);
/* The number that block `index` of a list of blocks has on its bus in a new domain. */
size_t disk_target_number(const TfValue *disks, size_t index);

/* The attribute that gives the block's source. */
const char *disk_source_attribute(const TfValue *disk);
/* The source in one spelling for each disk, or NULL if it is not known. */
char *disk_source(const TfValue *disk);
/* Whether the source is a file or URL whose name has that ending. */
bool disk_file_ends_with(const TfValue *disk, const char *suffix);
bool disk_same_source(const TfValue *stored, const TfValue *configured);

/* The system disk is the first that is no CD-ROM. This is its index, or -1 if there is none. */
int disks_find_system(const TfValue *disks);
/* Whether two lists of blocks give a guest the same disks in the same places. */
bool disks_are_same(const TfValue *stored, const TfValue *configured);
