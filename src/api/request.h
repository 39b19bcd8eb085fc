/* Building requests. */
#pragma once

#include "engine/request.h"

GuestipRequest *request_copy(const GuestipRequest *request);
