/* The addresses of the host that guestip runs on. */
#pragma once

#include "util/address.h"

#include <sys/socket.h>

/* Fills in a socket address, and returns its length. */
socklen_t address_to_socket(const Address *address, uint16_t port, struct sockaddr_storage *place);

/* Whether one of this host's network interfaces has the address. The loopback interface is left
 * out, since a guest's address is only put there on purpose, as the near end of a tunnel to that
 * guest. */
bool host_has_address(const Address *address);
