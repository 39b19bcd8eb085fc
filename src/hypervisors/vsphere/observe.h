/* Turning what vSphere has said of a VM into observations. */
#pragma once

#include "hypervisors/vsphere/vm-record.h"

/* A look at TOPIC_MACHINE, TOPIC_AGENT or TOPIC_ROUTES, with the errors that a Backend's has. */
Observation *observe(const Machine *machine, Topic topic, GError **error);
