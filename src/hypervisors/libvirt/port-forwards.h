/* Reads which TCP ports of the host passt forwards to a guest that is behind user-mode NAT. */
#pragma once

#include "util/xml.h"

/* Gives a new array of PortForward for an <interface> element of a domain's XML. */
GArray *libvirt_port_forwards_read(const xmlNode *interface);
