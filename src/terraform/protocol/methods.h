/* The protocol's methods. Each reads its request into a call, runs a step of lifecycle.h, and packs
 * the reply; or fails with a GRPC_ERROR. They keep nothing from one request to the next. */
#pragma once

#include "terraform/plugin/call.h"
#include "terraform/protocol/message.h"

/* One request on its way to a reply. */
typedef struct {
    const TfProvider *provider;
    Arena *arena;
    const void *request;
    TfCall *call;
    const TfAttribute *attributes; /* what the call's values and paths follow */
} Exchange;

GBytes *method_get_schema(Exchange *exchange, GError **error);
GBytes *method_validate_provider(Exchange *exchange, GError **error);
GBytes *method_configure(Exchange *exchange, GError **error);
GBytes *method_validate_resource(Exchange *exchange, GError **error);
GBytes *method_validate_data_source(Exchange *exchange, GError **error);
GBytes *method_read_data_source(Exchange *exchange, GError **error);
GBytes *method_upgrade(Exchange *exchange, GError **error);
GBytes *method_read_resource(Exchange *exchange, GError **error);
GBytes *method_plan(Exchange *exchange, GError **error);
GBytes *method_apply(Exchange *exchange, GError **error);
GBytes *method_import(Exchange *exchange, GError **error);

GBytes *method_get_functions(Exchange *exchange, GError **error);
GBytes *method_call_function(Exchange *exchange, GError **error);
