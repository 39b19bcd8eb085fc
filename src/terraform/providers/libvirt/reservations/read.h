/* Refreshes what a NIC's state says about its DHCP reservations. */
#pragma once

#include "terraform/plugin/value.h"
#include "util/xml.h"

/* Takes the NIC's host name from its entry in the <network>, and drops from the state the
 * reservations that somebody has removed. `network` is NULL if the network is gone. */
void reservations_read(TfValue *nic, const xmlNode *network);
