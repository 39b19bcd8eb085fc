/* Listening on the host's end of one NIC. */
#pragma once

#include "hypervisors/libvirt/domain-xml.h"
#include "hypervisors/libvirt/workers.h"
#include "wire/claims.h"

typedef struct Tap Tap;

/* Calls changed whenever its claims have. */
Tap *tap_new(const Mac *mac, Loop *loop, Workers *workers, LoopFunc changed, void *data);
void tap_free(Tap *tap);

/* Listens on the NIC's device, unless it does already. A device that is missing is no error. Fails
 * with REASON_NO_SOURCE without the privilege, and otherwise with a PASSING_ERROR. */
bool tap_listen(Tap *tap, const DomainNic *nic, GError **error);
bool tap_is_listening(const Tap *tap);

/* Whether this process has the privilege, told without opening a socket. Fails as the above. */
bool tap_check_privilege(GError **error);

const Mac *tap_mac(const Tap *tap);
const Claims *tap_claims(const Tap *tap);
void tap_forget(Tap *tap);
