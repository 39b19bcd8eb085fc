/* Collects the warnings that go with a ready VM, for example that its address is only a second best
 * or cannot be reached from outside. */
#pragma once

#include "core/verdict.h"

/* Fills verdict->warnings from its matches, and from the observations that they rely on. */
void warnings_collect(Verdict *verdict, const Evidence *evidence);
