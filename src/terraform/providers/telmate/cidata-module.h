/* Writing cloud-init images, from a module of its own. libarchive and what it links add much
 * to the provider's memory, and few configurations have a proxmox_cloud_init_disk. */
#pragma once

#include "terraform/images/cidata.h"

typedef struct {
    GBytes *(*write)(const CidataFile *files, GError **error);
} CidataModule;
