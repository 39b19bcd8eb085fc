/* The states that lie in the project's folder. */
#pragma once

#include "cli/terraform/peers.h"
#include "cli/terraform/provider.h"
#include "cli/terraform/remarks.h"

/* Refuses each of the peer's resources that our provider, whose schema this is, could not load. */
void state_check(const Peer *peer, json_object *schema, Remarks *remarks);
