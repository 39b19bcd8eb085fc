/* Building requests. */
#pragma once

#include "wait/request.h"

GuestipRequest *request_copy(const GuestipRequest *request);
