/* One line on what a look saw, for those who ask for a trace. */
#pragma once

#include "core/evidence.h"

char *trace_describe_look(Topic topic, const Look *look);
