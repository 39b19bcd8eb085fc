/* Planning a libvirt_domain. */
#pragma once

#include "terraform/plugin/call.h"

bool domain_plan(TfCall *call, GError **error);
