/* Describing looks, for a user who has asked for a trace. */
#pragma once

#include "engine/observer.h"
#include "engine/vm-reporter.h"

/* Sends one line on the observer's latest look at the topic, if the request asks for a trace. A "?"
 * after an address means that the guest itself has not shown it. */
void trace_look(const VmReporter *reporter, const VmObserver *observer, Topic topic);
