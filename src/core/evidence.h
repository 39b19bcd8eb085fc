/* All that is known of one VM at one moment: the latest look at each topic. */
#pragma once

#include "core/observation.h"

/* With neither member set, the topic has had no answer yet. Only the machine can have both: its
 * last good observation stands while the hypervisor is out of reach. */
typedef struct {
    Observation *seen;
    GError *error;
} Look;

/* It borrows its looks, and leaves out the topics that the criteria do not ask for. */
typedef struct {
    Look looks[N_TOPICS];
    TopicSet offered; /* what the back end can tell at all */
    bool unnamed_interfaces;
} Evidence;
