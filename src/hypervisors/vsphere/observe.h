/* Turns the record of a VM into the observations that the engine judges. */
#pragma once

#include "hypervisors/vsphere/vm-record.h"

/* Answers a look at TOPIC_MACHINE, TOPIC_AGENT or TOPIC_ROUTES, or fails as a Backend's look does.
 * NICs are numbered from 0 in the order of their device keys. */
Observation *vsphere_observe(const VsphereVmRecord *record, Topic topic, GError **error);
