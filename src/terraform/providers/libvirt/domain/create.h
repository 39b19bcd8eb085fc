/* The handlers that create and destroy a libvirt_domain. */
#pragma once

#include "terraform/plugin/call.h"

bool domain_create(TfCall *call, GError **error);
bool domain_delete(TfCall *call, GError **error);

/* Removes a new domain if Terraform has died before it could store it in the state. Unlike
 * domain_delete(), it keeps the NVRAM file, which may be older than the domain. */
bool domain_roll_back(TfCall *call, GError **error);
