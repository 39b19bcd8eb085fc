/* Finds the domains that have a volume as a disk, or as the backing store of a disk. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "terraform/providers/libvirt/all-domains.h"
#include "util/xml.h"

typedef struct {
    const ListedDomain *domain;
    const xmlNode *disk;
    bool is_backing_store; /* the disk is an overlay on the volume */
} VolumeUse;

typedef struct {
    GPtrArray *domains;
    GArray *uses; /* of VolumeUse */
} VolumeUsage;

void volume_usage_clear(VolumeUsage *usage);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(VolumeUsage, volume_usage_clear)

/* Fills in `usage`, which starts as zeros and must be cleared even after a failure. */
bool volume_usage_find(TfCall *call, virStorageVol *volume, VolumeUsage *usage);

/* Whether a domain has the volume as a writable raw disk. `ignored_domain` is a name, or NULL.
 * After a failure, which is reported, this is false. */
bool volume_is_used_as_raw(TfCall *call, virStorageVol *volume, const char *ignored_domain);
