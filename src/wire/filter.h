/* The kernel's filter, which keeps all but a NIC's DHCP, ARP and NDP out of this process. */
#pragma once

#include "util/mac.h"

/* These set errno if they fail. The second passes only what may answer a question, from any NIC. */
bool filter_attach_for_nic(int socket_fd, const Mac *mac);
bool filter_attach_for_answers(int socket_fd);
