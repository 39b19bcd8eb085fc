/* Finding the best of a guest's addresses on which a port is open. All the addresses are probed at
 * once, since a server may listen on only one of them. */
#pragma once

#include "core/verdict.h"
#include "engine/port-probe.h"

typedef struct PortSearch PortSearch;

/* With ssh, a port counts as open only if an SSH server greets on it. recheck is made to fire when
 * one of the functions below may answer differently. It and the observer must outlive the
 * search. */
PortSearch *port_search_new(uint16_t port, bool ssh, const VmObserver *observer, Timer *recheck);
void port_search_free(PortSearch *search);

/* Tries these addresses from now on. They are of GuestAddress, with the best first. An address that
 * was being tried already keeps its probe. */
void port_search_set_addresses(PortSearch *search, const Guest *guest, const GPtrArray *addresses);

/* Forgets every address, and what was known of it. */
void port_search_clear(PortSearch *search);

/* Returns the best address on which the port is open, or NULL. While a better address has neither
 * accepted nor refused, this is NULL for a few seconds, unless the time is up. The result is valid
 * until the addresses are set again. */
const Address *port_search_choice(PortSearch *search, bool time_is_up);

/* Returns how the port was reached at that address, or NULL unless it is open there. */
const ProbeTarget *port_search_target(const PortSearch *search, const Address *address);

/* Whether some address has yet to be tried once. */
bool port_search_is_starting(const PortSearch *search);

/* Whether some server has accepted a connection, and may still greet on it. */
bool port_search_awaits_greeting(const PortSearch *search);

/* Returns a new message on why no address was chosen, and what to do. There must be at least one
 * address. */
Message *port_search_explain(const PortSearch *search);
