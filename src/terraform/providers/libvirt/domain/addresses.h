/* The addresses of a libvirt_domain: waiting for them, and keeping them current. */
#pragma once

#include "terraform/plugin/call.h"

/* These are also true where a value that is not known yet could ask for a wait. */
bool nic_is_awaited(const TfValue *nic);
bool domain_is_awaited(const TfValue *domain);
/* Whether a wait may report this NIC's address. If only `ready` asks for one, any NIC's will do. */
bool nic_may_be_reported(const TfValue *domain, const TfValue *nic);

/* Waits for the addresses and for `ready`, and stores the results. */
bool domain_wait(TfCall *call, GError **error);
/* Whether the NICs get their addresses in the time that a guest needs to notice a new NIC. It
 * stores and reports nothing. */
bool domain_has_addresses_soon(TfCall *call);
/* One look, for a refresh. */
bool domain_look(TfCall *call, GError **error);
