/* The gRPC methods of a provider that is declared by tables. Each reads its request into a TfCall,
 * runs a step of plugin/lifecycle.h, and gives the packed reply. A malformed request fails with a
 * GRPC_ERROR, and a handler's failure is a diagnostic in the reply. The methods keep nothing from
 * one request to the next. */
#pragma once

#include "terraform/plugin/call.h"
#include "terraform/protocol/message.h"

/* What a method needs while it answers one request. */
typedef struct {
    const TfProvider *provider;
    Arena *arena;
    const void *request; /* the unpacked message, whose type depends on the method */
    TfCall *call;
    const TfAttribute *attributes; /* the table of the resource, or of the provider's block */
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
