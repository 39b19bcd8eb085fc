/* Noticing that two VMs have one address. The library does so within one wait, but here each
 * resource has a wait of its own. */
#pragma once

#include "guestip.h"
#include "terraform/plugin/call.h"

/* Warns if this process has seen another VM with an address that the result reports. Terraform
 * starts a provider anew for each plan and each apply, so nothing is remembered for longer. */
void warn_of_shared_address(TfCall *call, const char *path, const GuestipResult *result);
