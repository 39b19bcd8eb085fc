/* H */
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

bool volume_usage_find(TfCall *call, virStorageVol *volume, VolumeUsage *usage);
bool volume_is_used_as_raw(TfCall *call, virStorageVol *volume);
