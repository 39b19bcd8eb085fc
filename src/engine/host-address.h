/* The addresses of the host that guestip runs on. */
#pragma once

#include "util/address.h"

#include <sys/socket.h>

/* Fills in a socket address, and returns its length. */
socklen_t address_to_socket(const Address *address, uint16_t port, struct sockaddr_storage *place);

/* Whether one of this host's network interfaces has the address. If so, a connection to it would
 * reach this host rather than the guest. The loopback interface is left out: a user who puts a
 * guest's address there has set up a tunnel, so that a connection does reach the guest. */
bool host_has_address(const Address *address);
