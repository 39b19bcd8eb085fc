/* The TCP ports of the host that passt forwards to a guest. */
#pragma once

#include "util/xml.h"

/* A new GArray of PortForward, from an <interface> of a domain's XML. */
GArray *libvirt_port_forwards_read(const xmlNode *interface);
