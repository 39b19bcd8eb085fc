/* Seeds: small volumes that hold a guest's first-boot settings. Their id is "KEY;UUID", so that a
 * new seed under the old name is a change to the domain that uses it. */
#pragma once

#include "terraform/providers/libvirt/state.h"
#include "terraform/providers/libvirt/volume/own-volume.h"

#define SEED_ID_ATTRIBUTE ID_ATTRIBUTE("The volume's key, a semicolon and a random UUID.")
#define SEED_IMPORT_DOC "The volume's key, as `virsh vol-key` prints it."

bool seed_create(TfCall *call, GBytes *contents);
bool seed_import(TfCall *call, GError **error);

/* For read handlers. Only an import looks inside a seed, so this gives its contents then, and
 * otherwise NULL without a failure. */
GBytes *seed_read(TfCall *call);

/* For seeds that are just their `content`: the bytes of the file that it names, or else itself. */
GBytes *seed_load_content(TfCall *call);
bool seed_plan_content(TfCall *call, GError **error);
bool seed_read_content(TfCall *call, GError **error);
