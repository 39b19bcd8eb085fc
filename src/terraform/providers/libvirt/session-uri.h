/* terraform-provider-libvirt talks to the system's daemon even for qemu:///session, where libvirt
 * and guestip start one of the user's own. So the objects in its state may be in the other daemon.
 */
#pragma once

#include "terraform/plugin/call.h"

/* For a read that has not found its object. Fails if the system's daemon has it. */
bool session_uri_check_missing(TfCall *call);
