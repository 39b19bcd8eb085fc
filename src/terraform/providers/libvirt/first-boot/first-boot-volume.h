/* Seeds: small volumes that hold a guest's first-boot settings. Their id is "KEY;UUID", so that a
 * new seed under the old name is a change to the domain that uses it. */
#pragma once

#include "terraform/plugin/call.h"
#include "terraform/providers/libvirt/resources.h"

#define FIRST_BOOT_ID_ATTRIBUTE ID_ATTRIBUTE("The volume's key, a semicolon and a random UUID.")
#define FIRST_BOOT_IMPORT_DOC "The volume's key, as `virsh vol-key` prints it."

bool first_boot_volume_create(TfCall *call, GBytes *contents);
bool first_boot_volume_import(TfCall *call, GError **error);

/* For read handlers. Only an import looks inside a seed, so this gives its contents then, and
 * otherwise NULL without a failure. */
GBytes *first_boot_volume_read(TfCall *call);

/* For seeds that are just their `content`: the bytes of the file that it names, or else itself. */
GBytes *first_boot_volume_load_content(TfCall *call);
bool first_boot_volume_plan_content(TfCall *call, GError **error);
bool first_boot_volume_read_content(TfCall *call, GError **error);
