/* Works out how an update changes a domain's disks: which ones stay, and which target, such as
 * "vdb", each one gets. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

typedef struct {
    GArray *before;       /* of DiskSlot: the resource's disks as they are attached now */
    GArray *after;        /* of DiskSlot: one for each planned block, then the cloud-init drive */
    GPtrArray *renewed;   /* targets whose file has been made anew under the same name */
    bool replaces_system; /* the system disk goes, and a new one takes its place */
    bool moves_system;    /* the guest will boot from another disk, so targets are given anew */
    const xmlNode *moved; /* a disk that a snapshot or block job has moved to another file */
} DiskChange;

/* `planned` has the wanted `disk` and `cloudinit`. `stored` and `live` are the <domain> elements,
 * and `live` is NULL if the domain is off. The result points into all of these and call->prior. */
DiskChange *disk_change_new(TfCall *call, virConnect *connection, const TfValue *planned,
                            const xmlNode *stored, const xmlNode *live);
void disk_change_free(DiskChange *change);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DiskChange, disk_change_free)
