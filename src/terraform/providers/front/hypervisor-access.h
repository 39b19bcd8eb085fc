/* The front asks the hypervisor for addresses over a connection of its own. This takes the address
 * and the credentials for it from the upstream provider's block, so that users give them once. */
#pragma once

#include "terraform/wait/vm-wait.h"

typedef struct {
    GuestipClient *client;
    char *uri;           /* for guestip_request_add_vm() */
    char *address;       /* the server as the block names it, which tells it from other servers */
    const char *sources; /* for guestip_request_add_sources(), or NULL for all sources */
    /* If guestip cannot connect in the way that the block asks for, this says why. */
    char *why_no_access;
} HypervisorAccess;

/* Fills in the fields and the client's settings from the provider's block. It reads exactly the
 * environment variables that the upstream provider reads. It fails if the block asks for something
 * that guestip cannot do, such as a login with a one-time password. */
typedef bool (*HypervisorAccessConfigureFunc)(const TfValue *config, HypervisorAccess *hypervisor,
                                              GError **error);

/* This does not connect, and always succeeds. An error from `configure` becomes why_no_access. */
HypervisorAccess *hypervisor_access_new(HypervisorAccessConfigureFunc configure,
                                        const TfValue *config);
void hypervisor_access_free(HypervisorAccess *hypervisor);

/* Prepares a wait for one of the hypervisor's VMs, which may settle for a second-best address. */
VmWait *hypervisor_access_new_wait(const HypervisorAccess *hypervisor, const char *vm,
                                   GuestipMode mode, uint64_t timeout_ms, GError **error);

/* The rest of this file is for a HypervisorAccessConfigureFunc. */

/* Sets one of the client's settings, unless the value is NULL. */
bool hypervisor_access_set(HypervisorAccess *hypervisor, GuestipSetting setting, const char *value,
                           GError **error);
/* Trusts any certificate if `insecure` is set. Otherwise it trusts the authorities in the file that
 * SSL_CERT_FILE names, if that is set, as a provider written in Go does. */
bool hypervisor_access_set_trust(HypervisorAccess *hypervisor, bool insecure, GError **error);
/* Sets the error to that text, and returns false. */
bool hypervisor_access_refuse(const char *why, GError **error);

/* Gives an argument of the block. If it is null or "", this gives the first of the environment
 * variables that is not empty, or else NULL. The variables' names are joined by commas. */
const char *provider_block_string(const TfValue *config, const char *argument,
                                  const char *variables);
/* Does the same, except that an argument of "" gives NULL, whatever the variables hold. */
const char *provider_block_string_strict(const TfValue *config, const char *argument,
                                         const char *variables);
/* Gives an argument of the block or, if it is null, the variable as HashiCorp's SDK reads it. */
bool provider_block_bool(const TfValue *config, const char *argument, const char *variable);
