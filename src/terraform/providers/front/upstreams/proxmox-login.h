/* Sets up the access to Proxmox, for both bpg/proxmox and Telmate/proxmox. */
#pragma once

#include "terraform/providers/front/fronted-provider.h"

/* What a provider's block says about logging in. A string that is not set is NULL. */
typedef struct {
    const char *endpoint;
    const char *token;
    const char *user;
    const char *password;
    const char *otp;
    bool insecure;
} ProxmoxLogin;

/* Configures the client, with the token if there is one, and otherwise with the password. */
bool proxmox_login_apply(const ProxmoxLogin *login, HypervisorAccess *hypervisor, GError **error);

/* The arguments `fingerprint` and `ca_file`, which guestip 0.1.0 took. The upstream provider would
 * ignore them, so they are refused with a message that says what to do instead. */
extern const TfAttribute proxmox_provider_additions[];

/* guestip 0.1.0 stored this attribute, and its states have to load with nothing lost. */
#define STORED_SMBIOS_UUID_ROW \
    { \
        "smbios_uuid", &tf_string, TF_COMPUTED, \
            .doc = "The VM's UUID if guestip 0.1.0 made the VM, and otherwise null." \
    }
