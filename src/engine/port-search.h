/* Finding the best of a guest's addresses on which a port is open. */
#pragma once

#include "core/verdict.h"
#include "engine/port-probe.h"

typedef struct PortSearch PortSearch;

/* review is hastened whenever an answer below may have changed, and must outlive the search, as
 * must the monitor. */
PortSearch *port_search_new(uint16_t port, bool ssh, const VmObserver *observer, Timer *recheck);
void port_search_free(PortSearch *search);

/* Tries these addresses of the guest (GuestAddress, the best first) from now on. What is known of
 * one that was tried before is kept. */
void port_search_set_addresses(PortSearch *search, const Guest *guest, const GPtrArray *addresses);

/* Forgets every address, and what was known of it. */
void port_search_clear(PortSearch *search);

/* The best address that accepts, once the better ones have had their chance or the time is up; else
 * NULL. It is valid until the addresses are set again. */
const Address *port_search_choice(PortSearch *search, bool time_is_up);

/* How the port was reached at that address; NULL unless it is open there. */
const ProbeTarget *port_search_target(const PortSearch *search, const Address *address);

/* Whether some address has yet to be tried once. */
bool port_search_is_starting(const PortSearch *search);

/* Whether some server has accepted a connection, and may still greet on it. */
bool port_search_awaits_greeting(const PortSearch *search);

/* Sentences on why there is no choice, and what to do. */
Message *port_search_explain(const PortSearch *search);
