/* What has to run before a domain can. A reboot of the host leaves a network or a pool stopped,
 * unless it is set to start with the host. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"

/* Starts the stopped networks and pools that the domain's stored definition names. One that does
 * not exist is left for libvirt to report, when the domain starts. */
bool prerequisites_start(TfCall *call, virDomain *domain);
