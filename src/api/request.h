/* What the other files of the API need of a GuestipRequest, which engine/request.h defines. */
#pragma once

#include "engine/request.h"

GuestipRequest *request_copy(const GuestipRequest *request);

/* Fails if a wait cannot even be started with the request's mode and options. */
bool request_check_settings(const GuestipRequest *request, GuestipError **error);
