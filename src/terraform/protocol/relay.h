/* Passes a call from Terraform on to the upstream provider without reading it. Every message goes
 * through in both directions, and so does the status with which the call ends. */
#pragma once

#include "terraform/protocol/upstream.h"

/* Replaces the call's listener. `first` is a message that has already arrived, or NULL. */
void relay_start(GrpcCall *call, Upstream *upstream, const char *method, GBytes *first);
