/* The table of the module that writes cloud-init images. It is loaded on demand, because libarchive
 * and what it links take much memory, and few configurations have a proxmox_cloud_init_disk. */
#pragma once

#include "terraform/images/cidata.h"

typedef struct {
    GBytes *(*write)(const CidataFile *files, GError **error);
} CidataModule;
