/* Trying a TCP port of a guest again and again, without blocking. */
#pragma once

#include "core/observation.h"
#include "loop/loop.h"

typedef struct Probe Probe;

/* With ssh, a server must also greet. changed is called after each attempt that ends otherwise than
 * the one before, and must not free the probe. */
Probe *probe_new(Loop *loop, const Address *address, uint16_t port, bool ssh, LoopFunc changed,
                 void *data);
void probe_free(Probe *probe);

bool probe_is_open(const Probe *probe);
bool probe_has_tried(const Probe *probe);

/* Sentences on why the port does not count as open, and what to do. */
char *probe_explain(const Probe *probe, Reach reach);
