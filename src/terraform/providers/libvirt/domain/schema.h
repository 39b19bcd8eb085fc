/* The attributes of libvirt_domain, and the checks that need no host. */
#pragma once

#include "terraform/plugin/call.h"

#define NICS "network_interface"

extern const TfAttribute domain_attributes[];

bool domain_validate(TfCall *call, GError **error);
bool domain_upgrade(TfCall *call, GError **error);

/* The time limits of the `timeouts` block, in milliseconds. 0 is no limit. */
uint64_t domain_wait_limit(const TfValue *domain);
uint64_t domain_shutdown_limit(const TfValue *domain);
