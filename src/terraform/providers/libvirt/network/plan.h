/* Plans a libvirt_network. It is replaced only for an edit that the network on the host does not
 * have already, and never because of what others have changed there. */
#pragma once

#include "terraform/plugin/call.h"

bool network_plan(TfCall *call, GError **error);
