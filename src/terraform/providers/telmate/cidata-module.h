/* Writing cloud-init images, from a module of its own. libarchive and what it links add much
 * to the provider's memory, and few configurations have a proxmox_cloud_init_disk. */
#pragma once

#include "terraform/images/cidata.h"

typedef struct {
    const char *version; /* stays first: the rest is read only if it is the provider's own */
    GBytes *(*write)(const CidataFile *files, GError **error);
} CidataModule;

/* The file lies beside the provider's module. */
#define CIDATA_MODULE_FILE "terraform-telmate-cidata.so"
#define CIDATA_MODULE_SYMBOL "guestip_cidata_module"
