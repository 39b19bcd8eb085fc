/* The resources and data sources of the Proxmox provider. */
#pragma once

#include "terraform/plugin/tables.h"

/* As Telmate/proxmox has them. The VM's table is generated: call this once. */
const TfResource *telmate_vm_resource(void);
extern const TfResource telmate_cloud_init_disk_resource;

/* SDKv2 gives every resource this row. */
#define LEGACY_ID_ROW(text) \
    { \
        "id", &tf_string, TF_OPTIONAL | TF_COMPUTED, .doc = (text) \
    }
/* A row that is in the schema only to be refused by name. */
#define NOT_BUILT_ROW(name, ...) \
    { \
        name, __VA_ARGS__, .flags = TF_OPTIONAL | TF_NOT_BUILT \
    }
/* A row inside a block that is refused. */
#define UNUSED_ROW(name, type) \
    { \
        name, type, .flags = TF_OPTIONAL \
    }
