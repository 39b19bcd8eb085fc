/* Telling a domain that the volume of one of its disks has been deleted.
 *
 * To replace a volume, Terraform deletes it, makes the new one, and only then updates the domain.
 * The new volume has the old one's key, so the update could not see that anything had changed:
 * QEMU would go on writing to the deleted file, and the disk would keep the old volume's format. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

/* Call this before deleting a volume. In the <metadata> of each domain that has the volume as a
 * disk, it lists that disk's target. */
bool deleted_volumes_mark(TfCall *call, virStorageVol *volume);

/* These read or remove that list in the stored definition's <domain>. */
bool deleted_volumes_exist(const xmlNode *root);
bool deleted_volumes_include(const xmlNode *root, const char *target);
void deleted_volumes_forget(xmlNode *root);
