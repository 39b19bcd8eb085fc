/* Changing a libvirt_domain in place. */
#pragma once

#include "terraform/plugin/call.h"

bool domain_update(TfCall *call, GError **error);
