/* The protocol's methods for one provider: a request's bytes in, the reply's bytes out. */
#pragma once

#include "terraform/plugin/call.h"

typedef struct Service Service;

Service *service_new(const TfProvider *provider);
/* No call may be running. */
void service_free(Service *service);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Service, service_free)

/* Blocks while the handler runs; any number of threads may call at once. The method is a path such
 * as "/tfplugin6.Provider/ReadResource". Fails with a GRPC_ERROR. */
GBytes *service_call(Service *service, const char *method, GBytes *request, GError **error);

/* Cancels every call, now and later. */
void service_stop(Service *service);
/* The same, and tells the calls that their results will not be recorded. */
void service_abandon(Service *service);
