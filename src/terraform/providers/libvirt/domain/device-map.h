/* The device map, in a domain's <metadata>, says which disk or NIC each block of the resource
 * stands for.
 *
 * It is part of the same definition as the devices themselves. So it tells them from devices that
 * others have added, even after an apply was killed. It also finds a disk whose path a snapshot or
 * a block job has changed. A domain that dmacvicar/libvirt made has no map until its first
 * update. */
#pragma once

#include "util/xml.h"

/* Puts an empty map in a <domain>, for the next two functions to fill in. */
xmlNode *device_map_new(xmlNode *root);

/* `source` is what disk_source() returns for the block, and `target` is a name such as "vda". */
void device_map_add_disk(xmlNode *map, const char *source, const char *target);
void device_map_add_nic(xmlNode *map, const char *mac);

/* Returns the target of the disk whose block has that source, or NULL. `root` is the <domain>. */
const char *device_map_target_of(const xmlNode *root, const char *source);
bool device_map_has_nic(const xmlNode *root, const char *mac);

/* Returns the MAC of the network_interface block with that index, or NULL. */
const char *device_map_nic_at(const xmlNode *root, size_t index);
