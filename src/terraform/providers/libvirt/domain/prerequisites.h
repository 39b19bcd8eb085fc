/* Starts the networks and pools that a domain needs. After a reboot of the host they are stopped,
 * unless they are set to start with it. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"

/* Starts the stopped networks and pools that the domain's stored definition names. One that does
 * not exist is left for libvirt to report, when the domain starts. */
bool prerequisites_start(TfCall *call, virDomain *domain);
