/* One of Terraform's calls that the front answers itself, on a worker thread. Most change the
 * request, call the upstream provider, and change its reply. */
#pragma once

#include "terraform/protocol/upstream.h"
#include "terraform/providers/front/schema-tree.h"

/* What lasts between calls. */
typedef struct {
    const FrontedProvider *provider;
    Upstream *upstream;
    GCancellable *stopped;
    GCancellable *terraform_exited;
    int n_requests; /* being answered; atomic */

    GMutex lock;           /* for setting the next two, which never change once they are set */
    TfValue *schema_trees; /* see schema_trees_new() */
    HypervisorAccess *hypervisor; /* NULL while the provider's block is not known */
} Front;

typedef struct {
    Front *front;
    const char *method; /* the whole path */
    GBytes *bytes;
    Arena *arena;
    TfCall *call;                /* collects the front's own diagnostics */
    const TfValue *schema_trees; /* these two are set by front_request_load_schema_trees() */
    const HypervisorAccess *hypervisor;
    const FrontedResource *resource; /* NULL for the provider's own methods */
    const TfAttribute *additions;    /* of that resource, or of the provider's block */
} FrontRequest;

/* Each gives the reply, or fails with a GRPC_ERROR. */
GBytes *front_get_schema(FrontRequest *request, GError **error);
GBytes *front_validate_provider(FrontRequest *request, GError **error);
GBytes *front_configure(FrontRequest *request, GError **error);
GBytes *front_validate(FrontRequest *request, GError **error);
GBytes *front_upgrade(FrontRequest *request, GError **error);
GBytes *front_move(FrontRequest *request, GError **error);
GBytes *front_read(FrontRequest *request, GError **error);
GBytes *front_import(FrontRequest *request, GError **error);
GBytes *front_generate_config(FrontRequest *request, GError **error);
GBytes *front_plan(FrontRequest *request, GError **error);
GBytes *front_apply(FrontRequest *request, GError **error);

/* Sends the request to the upstream provider as it is, and gives the reply as it is. */
GBytes *front_request_pass_on(FrontRequest *request, GError **error);
/* Terraform asks most launches for no schema, so this may have to ask for it. */
bool front_request_load_schema_trees(FrontRequest *request, GError **error);

/* Messages and values that these give belong to the request's arena. A message's own fields may
 * be replaced; what they point to may not be changed. */

void *front_request_unpack(FrontRequest *request, const ProtobufCMessageDescriptor *type,
                           GError **error);
/* Sends a message to the upstream provider, and gives its reply. `name` is a method's short name,
 * or NULL for the request's own method. */
void *front_request_call(FrontRequest *request, const char *name, const void *message,
                         const ProtobufCMessageDescriptor *reply_type, GError **error);
/* The upstream provider's schema. This sets the front's schema_trees, and so needs the lock. */
Pb__SchemaReply *front_request_fetch_schema(FrontRequest *request, GError **error);

/* Reads an object or null. */
bool front_request_decode(FrontRequest *request, const Pb__Value *message, TfValue **value,
                          GError **error);
TfValue *front_request_keep(FrontRequest *request, TfValue *value);
/* A copy of the value without the front's additions. */
TfValue *front_request_strip(FrontRequest *request, const TfValue *value);
Pb__Value *front_request_encode(FrontRequest *request, const TfValue *value);

bool message_diagnostics_have_error(Pb__Diagnostic *const *diagnostics, size_t count);
/* Appends the front's own diagnostics to a reply's. */
void front_request_add_diagnostics(FrontRequest *request, Pb__Diagnostic ***diagnostics,
                                   size_t *count);
/* Takes the resource's wait_warning out of a reply's diagnostics, and tells if it was there. */
bool upstream_wait_drop_warning(FrontRequest *request, Pb__Diagnostic ***diagnostics,
                                size_t *count);

/* Has the upstream provider read a VM, with its own wait switched off. `stored` is the state to
 * start from, with no additions, and the rest of the request is in `message`. Sets *state to the
 * state that comes back, which has none either. */
Pb__StateReply *upstream_wait_read_vm(FrontRequest *request, Pb__ReadRequest *message,
                                      const TfValue *stored, TfValue **state, GError **error);
