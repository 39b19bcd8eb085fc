/* Lets a domain open its volumes on a host that confines QEMU with AppArmor, as Debian and Ubuntu
 * do.
 *
 * libvirt's virt-aa-helper writes a profile that lists the files which QEMU may open. It cannot
 * look into pools, so it leaves out a <disk type='volume'>, and the domain fails to start with
 * "Permission denied". Newer releases of libvirt pass it the volume's path, but users report that
 * an overlay's base is still left out. A <disk type='file'> works in every release. */
#pragma once

#include "terraform/providers/libvirt/domain/disks.h"

/* If the <capabilities> list AppArmor, this makes the <domain> name each new `volume_id` disk by
 * its path, provided that the volume is a file. A disk that the domain already has stays as it is.
 * `slots` is the array of DiskSlot that the disks were written from.
 *
 * Call it after the stylesheet, which may select disks by their pool or volume. */
void apparmor_attach_volumes_by_path(virConnect *connection, const xmlNode *capabilities,
                                     const GArray *slots, xmlNode *root);
