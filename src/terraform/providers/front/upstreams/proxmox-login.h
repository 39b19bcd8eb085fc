/* What the two Proxmox providers' blocks have in common. */
#pragma once

#include "terraform/providers/front/fronted-provider.h"

/* Each is NULL if it is not set. A token is preferred to a password. */
typedef struct {
    const char *endpoint;
    const char *token;
    const char *user;
    const char *password;
    const char *otp;
    bool insecure;
} ProxmoxLogin;

bool proxmox_login_apply(const ProxmoxLogin *login, HypervisorAccess *hypervisor, GError **error);

/* `fingerprint` and `ca_file`, which guestip 0.1.0 took. They are refused, with what to do. */
extern const TfAttribute proxmox_provider_additions[];

/* Stored by guestip 0.1.0, whose states have to open whole. */
#define STORED_SMBIOS_UUID_ROW \
    { \
        "smbios_uuid", &tf_string, TF_COMPUTED, \
            .doc = "The VM's UUID if guestip 0.1.0 made the VM, and otherwise null." \
    }
