/* The hypervisor that a provider's block names, as guestip reaches it. */
#pragma once

#include "terraform/plugin/value.h"
#include "terraform/wait/library-client.h"

typedef struct {
    GuestipClient *client;
    char *uri;           /* for guestip_request_add_vm() */
    char *address;       /* tells it from other hypervisors */
    const char *sources; /* for guestip_request_add_sources(); NULL is all */
    char *why_no_access; /* NULL, unless the block has a setting that guestip cannot follow */
} HypervisorAccess;

/* Fills in a hypervisor, whose client exists, from the provider's block. It looks at the
 * environment exactly where the upstream provider does. Fails if guestip cannot connect in the way
 * that the block asks for. */
typedef bool (*HypervisorAccessConfigureFunc)(const TfValue *config, HypervisorAccess *hypervisor,
                                              GError **error);

/* Does not connect. A failure becomes why_no_access. */
HypervisorAccess *hypervisor_access_new(HypervisorAccessConfigureFunc configure,
                                        const TfValue *config);
void hypervisor_access_free(HypervisorAccess *hypervisor);

/* For a HypervisorAccessConfigureFunc. */

/* The argument if it is set and not empty, else the first such of the variables, which are joined
 * by commas; else NULL. */
const char *provider_block_string(const TfValue *config, const char *argument,
                                  const char *variables);
/* The argument if it is set, else the variable, read as HashiCorp's SDK reads a bool. */
bool provider_block_bool(const TfValue *config, const char *argument, const char *variable);
/* Sets one of the client's settings, unless the value is NULL. */
bool hypervisor_access_set(HypervisorAccess *hypervisor, GuestipSetting setting, const char *value,
                           GError **error);
/* Trusts any certificate, or else those that the environment names for the upstream provider. */
bool hypervisor_access_set_trust(HypervisorAccess *hypervisor, bool insecure, GError **error);
/* Fails, with that reason. */
bool hypervisor_access_refuse(const char *why, GError **error);
