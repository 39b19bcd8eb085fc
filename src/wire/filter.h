/* Socket filters, with which the kernel keeps a guest's other traffic out of this process. Each
 * function sets errno if it fails. */
#pragma once

#include "util/mac.h"

/* Passes only the DHCP, ARP and NDP frames that concern the NIC with that MAC. */
bool filter_attach_for_nic(int socket_fd, const Mac *mac);

/* Passes only the frames that may answer one of our questions, from any NIC. */
bool filter_attach_for_answers(int socket_fd);
