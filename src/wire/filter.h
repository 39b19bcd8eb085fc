/* The kernel's filter, which keeps all but a NIC's DHCP, ARP and NDP out of this process. */
#pragma once

#include "core/mac.h"

/* Sets errno if it fails. */
bool filter_attach(int socket_fd, const Mac *mac);
