/* The resources of guestip's own provider for the schema of Telmate/proxmox. */
#pragma once

#include "terraform/plugin/tables.h"

/* Generates the schema of proxmox_vm_qemu, so call it only once. */
const TfResource *telmate_vm_resource(void);
extern const TfResource telmate_cloud_init_disk_resource;

/* Telmate's provider is built on Terraform's SDKv2, which gives every resource this attribute. */
#define LEGACY_ID_ROW(text) \
    { \
        "id", &tf_string, TF_OPTIONAL | TF_COMPUTED, .doc = (text) \
    }
/* An attribute of Telmate's that is not implemented. Setting it is an error that names it. */
#define NOT_BUILT_ROW(name, ...) \
    { \
        name, __VA_ARGS__, .flags = TF_OPTIONAL | TF_NOT_BUILT \
    }
/* An attribute inside a block that is not implemented. */
#define UNUSED_ROW(name, type) \
    { \
        name, type, .flags = TF_OPTIONAL \
    }
