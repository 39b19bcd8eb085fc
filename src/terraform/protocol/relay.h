/* Passing a call on to the upstream provider, unread: each message in either direction, and the
 * way in which the call ends. */
#pragma once

#include "terraform/protocol/upstream.h"

/* Becomes the call's listener. `first` is a message that has arrived already, or NULL. */
void relay_start(GrpcCall *call, Upstream *upstream, const char *method, GBytes *first);
