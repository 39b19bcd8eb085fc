/* The record, in a domain's <metadata>, of the disks and NICs that its blocks stand for.
 *
 * It is written together with the devices themselves. So it tells them from the devices that
 * others added, also after an apply was killed, and it finds a disk whose path a snapshot or a
 * block job has changed. A domain that the peer made has no record until its first update. */
#pragma once

#include "util/xml.h"

/* Puts an empty record in a <domain>, for the next two functions to fill in. */
xmlNode *device_map_new(xmlNode *root);
/* `source` is what disk_source() gives for the block. */
void device_map_add_disk(xmlNode *map, const char *source, const char *target);
void device_map_add_nic(xmlNode *map, const char *mac);

/* These take the <domain>. The target is NULL if no block with that source is on record. */
const char *device_map_target_of(const xmlNode *root, const char *source);
bool device_map_has_nic(const xmlNode *root, const char *mac);
/* The MAC of the block with that index, or NULL. */
const char *device_map_nic_at(const xmlNode *root, size_t index);
