/* Finding the <disk> of a domain that each disk block stands for. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

/* These serial numbers mark the disks that no disk block stands for. */
#define CLOUDINIT_SERIAL "cloudinit"
#define IGNITION_SERIAL "ignition"

/* Returns the `disk` block that describes a <disk> as it is now. The block has no source if the
 * drive is empty, or if the key of its volume cannot be found out. */
TfValue *disk_from_node(virConnect *connection, const xmlNode *node);

/* Returns the <disk> in a <domain> that holds the resource's `cloudinit` image, or NULL. */
xmlNode *disks_find_cloudinit(const xmlNode *root, const TfValue *resource);

/* Returns an array with the <disk> of each of the resource's disk blocks, or NULL for a disk that
 * has been detached. A disk is found even if its path has changed or its pool is stopped. */
GPtrArray *disks_match_state(virConnect *connection, const xmlNode *root, const TfValue *resource);

/* `nodes` has an item for each block in `disks`. This sets each NULL item to the <disk> that has
 * the block's source, either as its own source or as a backing store below a snapshot. */
void disks_match_sources(virConnect *connection, const xmlNode *root, const TfValue *resource,
                         const TfValue *disks, GPtrArray *nodes);

/* Refreshes the state's `disk` blocks, by dropping those whose disks have been detached. A disk
 * that others have added gets a block only in an import. */
bool disks_read(TfCall *call, virConnect *connection, const xmlNode *root);
