/* One of Terraform's calls that the front answers itself, on a worker thread. Most change the
 * request, call the upstream provider, and change its reply. */
#pragma once

#include "terraform/protocol/upstream.h"
#include "terraform/providers/front/upstream-schema.h"

/* What lasts between calls. */
typedef struct {
    const FrontKind *kind;
    Upstream *upstream;
    GCancellable *stopped;
    GCancellable *terraform_exited;
    int n_requests; /* being answered; atomic */

    GMutex lock;       /* for setting the next two, which never change once they are set */
    TfValue *outlines; /* see schema_outline() */
    Site *site;        /* NULL while the provider's block is not known */
} Front;

typedef struct {
    Front *front;
    const char *method; /* the whole path */
    GBytes *bytes;
    Arena *arena;
    TfCall *call;            /* collects the front's own diagnostics */
    const TfValue *outlines; /* these two are set by request_load_outlines() */
    const Site *site;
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
GBytes *request_pass_on(FrontRequest *request, GError **error);
/* Terraform asks most launches for no schema, so this may have to ask for it. */
bool request_load_outlines(FrontRequest *request, GError **error);

/* Messages and values that these give belong to the request's arena. A message's own fields may
 * be replaced; what they point to may not be changed. */

void *request_unpack(FrontRequest *request, const ProtobufCMessageDescriptor *type, GError **error);
/* Sends a message to the upstream provider, and gives its reply. `name` is a method's short name,
 * or NULL for the request's own method. */
void *request_call(FrontRequest *request, const char *name, const void *message,
                   const ProtobufCMessageDescriptor *reply_type, GError **error);
/* The upstream provider's schema. This sets the front's outlines, and so needs the lock. */
Pb__SchemaReply *request_fetch_schema(FrontRequest *request, GError **error);

/* Reads an object or null. */
bool request_decode(FrontRequest *request, const Pb__Value *message, TfValue **value,
                    GError **error);
TfValue *request_keep(FrontRequest *request, TfValue *value);
/* A copy of the value without the front's additions. */
TfValue *request_strip(FrontRequest *request, const TfValue *value);
Pb__Value *request_encode(FrontRequest *request, const TfValue *value);

bool diagnostics_have_error(Pb__Diagnostic *const *diagnostics, size_t count);
/* Appends the front's own diagnostics to a reply's. */
void request_add_diagnostics(FrontRequest *request, Pb__Diagnostic ***diagnostics, size_t *count);
/* Takes the resource's wait_warning out of a reply's diagnostics, and tells if it was there. */
bool request_drop_wait_warning(FrontRequest *request, Pb__Diagnostic ***diagnostics, size_t *count);

/* Has the upstream provider read a VM, with its own wait switched off. `stored` is the state to
 * start from, with no additions, and the rest of the request is in `message`. Sets *state to the
 * state that comes back, which has none either. */
Pb__StateReply *request_read_upstream(FrontRequest *request, Pb__ReadRequest *message,
                                      const TfValue *stored, TfValue **state, GError **error);
