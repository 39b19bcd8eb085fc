/* Warns if two VMs have one address, as clones with the same machine id do. The library notices
 * this within one wait, but in Terraform each resource has a wait of its own. */
#pragma once

#include "guestip.h"
#include "terraform/plugin/call.h"

/* Warns if this process has seen another VM with an address that the result reports. Terraform
 * starts a provider anew for each plan and each apply, so nothing is remembered for longer. */
void warn_of_shared_address(TfCall *call, const char *path, const GuestipResult *result);
