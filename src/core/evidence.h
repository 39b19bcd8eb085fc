/* The evidence is all that is known of one VM at one moment: the outcome of the latest look at each
 * topic. The engine gathers it, and verdict.h judges it. */
#pragma once

#include "core/observation.h"

/* The outcome of the latest look at one topic. If neither member is set, there has been no answer
 * yet. Only TOPIC_MACHINE can have both, because its last observation is kept while the hypervisor
 * is out of reach. */
typedef struct {
    Observation *seen;
    GError *error;
} Look;

/* The observations and errors are borrowed. Topics that the criteria do not need are left empty. */
typedef struct {
    Look looks[N_TOPICS];
    TopicSet offered;        /* the topics that the back end can report at all */
    bool unnamed_interfaces; /* The back end never learns interfaces' names, as with vSphere. */
} Evidence;
