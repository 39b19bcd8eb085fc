/* Creating and destroying a libvirt_domain. */
#pragma once

#include "terraform/plugin/call.h"

bool domain_create(TfCall *call, GError **error);
bool domain_delete(TfCall *call, GError **error);
bool domain_roll_back(TfCall *call, GError **error);
