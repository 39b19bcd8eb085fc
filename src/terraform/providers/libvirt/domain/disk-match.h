/* Finding the <disk> of a domain that each disk block stands for. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

/* These serial numbers mark the disks that no disk block stands for. */
#define CLOUDINIT_SERIAL "cloudinit"
#define IGNITION_SERIAL "ignition"

/* The block that says what a <disk> has now. Its source is missing if the drive is empty, or if it
 * is a volume whose key cannot be found out. */
TfValue *disk_from_node(virConnect *connection, const xmlNode *node);

/* The drive for the `cloudinit` of a resource's state, in a <domain>; or NULL. */
xmlNode *disks_find_cloudinit(const xmlNode *root, const TfValue *resource);

/* For each disk block of a resource's state, its <disk> in the <domain>, or NULL if it has been
 * detached. A disk is found even if its path has changed or its pool is stopped. */
GPtrArray *disks_match_state(virConnect *connection, const xmlNode *root, const TfValue *resource);

/* Fills in the NULLs of `nodes`, which has an item for each of the blocks `disks`, with those disks
 * of the <domain> that have the block's source, or that a snapshot has put on top of it. */
void disks_match_sources(virConnect *connection, const xmlNode *root, const TfValue *resource,
                         const TfValue *disks, GPtrArray *nodes);

/* Leaves in the state the blocks whose disks are attached. The disks that others added get no
 * block, except in an import. */
bool disks_read(TfCall *call, virConnect *connection, const xmlNode *root);
