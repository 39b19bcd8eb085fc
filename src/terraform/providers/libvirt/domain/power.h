/* Starting and stopping a domain. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"

/* Starts, resumes or wakes the domain, unless it runs. */
bool power_start(TfCall *call, virDomain *domain);

/* Asks the guest to shut down, and waits for that until the state's time limit. It never cuts the
 * power. If the guest does not obey, it returns false without having reported a failure. */
bool power_try_shutdown(TfCall *call, virDomain *domain);

/* Like power_try_shutdown(), but a guest that does not obey is an error. */
bool power_shut_down(TfCall *call, virDomain *domain);

/* Cuts the power, which is only for a domain that is about to be removed. */
bool power_force_off(TfCall *call, virDomain *domain);

bool power_set_autostart(TfCall *call, virDomain *domain);
