/* What libvirt_cloudinit_disk, libvirt_ignition and libvirt_combustion share. Each is a small
 * volume that holds the settings for a guest's first boot.
 *
 * Their id has the form "KEY;UUID". The UUID is random, so a new volume under the old name still
 * has a new id, and the domain that uses it sees a change. */
#pragma once

#include "terraform/plugin/call.h"
#include "terraform/providers/libvirt/resources.h"

#define FIRST_BOOT_ID_ATTRIBUTE ID_ATTRIBUTE("The volume's key, a semicolon and a random UUID.")
#define FIRST_BOOT_MODE_DOC \
    "The volume has mode 0600 and belongs to QEMU's user, since it often holds secrets. One that " \
    "dmacvicar/libvirt or guestip 0.1.0 made keeps its mode 0644 until it is replaced."
#define FIRST_BOOT_IMPORT_DOC "The volume's key, as `virsh vol-key` prints it."

/* Creates the resource's volume with those contents, and sets the state's id. */
bool first_boot_volume_create(TfCall *call, GBytes *contents);
bool first_boot_volume_import(TfCall *call, GError **error);

/* Refreshes the state. In an import it returns the volume's contents. Otherwise it does not read
 * them, and returns NULL without a failure. */
GBytes *first_boot_volume_read(TfCall *call);

/* The rest is for Ignition and Combustion, whose volume holds just their `content`. This returns
 * the bytes of the file that `content` names, or else the text of `content` itself. */
GBytes *first_boot_volume_load_content(TfCall *call);
bool first_boot_volume_plan_content(TfCall *call, GError **error);
bool first_boot_volume_read_content(TfCall *call, GError **error);
