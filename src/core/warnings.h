/* What a user should know about addresses that are reported all the same. */
#pragma once

#include "core/verdict.h"

/* Fills verdict->warnings from its matches, and from the looks that they rest on. */
void warnings_collect(Verdict *verdict, const Evidence *evidence);
