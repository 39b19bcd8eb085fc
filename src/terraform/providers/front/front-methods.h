/* The methods of Terraform's plugin protocol that the front answers itself. Each gives the packed
 * reply, or fails with a GRPC_ERROR. */
#pragma once

#include "terraform/providers/front/front-request.h"

/* In provider-methods.c. */
GBytes *front_get_schema(FrontRequest *request, GError **error);
GBytes *front_validate_provider(FrontRequest *request, GError **error);
GBytes *front_configure(FrontRequest *request, GError **error);

/* In state-methods.c. */
GBytes *front_validate(FrontRequest *request, GError **error);
GBytes *front_upgrade(FrontRequest *request, GError **error);
GBytes *front_move(FrontRequest *request, GError **error);
GBytes *front_read(FrontRequest *request, GError **error);
GBytes *front_import(FrontRequest *request, GError **error);
GBytes *front_generate_config(FrontRequest *request, GError **error);

/* In plan-method.c and apply-method.c. */
GBytes *front_plan(FrontRequest *request, GError **error);
GBytes *front_apply(FrontRequest *request, GError **error);
