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
} MethodContext;

GBytes *method_get_schema(MethodContext *context, GError **error);
GBytes *method_validate_provider(MethodContext *context, GError **error);
GBytes *method_configure(MethodContext *context, GError **error);
GBytes *method_validate_resource(MethodContext *context, GError **error);
GBytes *method_validate_data_source(MethodContext *context, GError **error);
GBytes *method_read_data_source(MethodContext *context, GError **error);
GBytes *method_upgrade(MethodContext *context, GError **error);
GBytes *method_read_resource(MethodContext *context, GError **error);
GBytes *method_plan(MethodContext *context, GError **error);
GBytes *method_apply(MethodContext *context, GError **error);
GBytes *method_import(MethodContext *context, GError **error);

GBytes *method_get_functions(MethodContext *context, GError **error);
GBytes *method_call_function(MethodContext *context, GError **error);
