/* The addresses of a libvirt_domain: waiting for them, and keeping them current. */
#pragma once

#include "terraform/plugin/call.h"

/* Whether the configuration asks to wait for this NIC, or for anything in this domain. Both are
 * also true if a value that is not known yet could ask for that. */
bool nic_is_awaited(const TfValue *nic);
bool domain_is_awaited(const TfValue *domain);

/* Whether a wait may report this NIC's address. If only the `ready` block asks for a wait, the
 * address of any NIC will do. */
bool nic_may_be_reported(const TfValue *domain, const TfValue *nic);

/* Waits for the addresses and for `ready`, and stores the results. */
bool domain_wait(TfCall *call, GError **error);

/* Whether the awaited NICs get their addresses within 30 s, which is enough for a guest that
 * notices a hot-plugged NIC. This stores and reports nothing. */
bool domain_has_addresses_soon(TfCall *call);

/* Asks for the addresses once, without waiting, and updates the state. This is for a refresh. */
bool domain_look(TfCall *call, GError **error);
