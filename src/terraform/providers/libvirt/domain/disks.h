/* Writes the <disk> elements of a domain's definition. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

/* One <disk> to be written. */
typedef struct {
    const TfValue *block;    /* NULL for the cloud-init drive */
    char *target;            /* such as "vda" */
    const xmlNode *attached; /* the existing <disk>, if any, whose source and format are kept */
} DiskSlot;

/* Returns an empty array of DiskSlot. disk_slots_add() takes over the `target` string. */
GArray *disk_slots_new(void);
void disk_slots_add(GArray *slots, const TfValue *block, char *target, const xmlNode *attached);

/* Returns the slots for a new domain with the resource's disks and cloud-init image. */
GArray *disk_slots_of(const TfValue *resource);

/* The number of the last place on a PC's IDE controller, where the cloud-init drive goes. */
#define CLOUDINIT_TARGET_NUMBER 3

/* Gives a block on SCSI a random WWN, unless it has one. */
void disk_choose_wwn(TfValue *disk);

/* Adds the disks to <devices>. Without a connection, as in a plan, no volume is looked up. */
bool disks_define(TfCall *call, virConnect *connection, const TfValue *resource,
                  const GArray *slots, xmlNode *devices);

/* Adds the Ignition file as a read-only virtio disk, for architectures that have no fw_cfg
 * device. */
void disks_add_ignition(xmlNode *devices, const char *path, size_t number);
/* Moves CD-ROMs to SATA if the <domain> is a q35 machine, which has no IDE. */
void disks_move_off_ide(xmlNode *root);
