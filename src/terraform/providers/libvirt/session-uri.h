/* Guards users who move over from dmacvicar/libvirt with the URI qemu:///session.
 *
 * That provider talks to the system's daemon even for this URI, whereas libvirt and guestip start a
 * daemon of the user's own. The objects in its state would then seem to be gone, and be made
 * again. */
#pragma once

#include "terraform/plugin/call.h"

/* Call this when a read has not found its object. It fails, and asks for /system in the URI, if the
 * system's daemon has the object. */
bool session_uri_check_missing(TfCall *call);
