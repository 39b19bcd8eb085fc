/* One of Terraform's requests that the front answers itself, on a worker thread, and the steps that
 * the front's methods share. Most methods take the front's attributes out of the request, call the
 * upstream provider, and put those attributes into its reply. */
#pragma once

#include "terraform/protocol/upstream.h"
#include "terraform/providers/front/schema-tree.h"

/* What the front keeps from one request to the next. */
typedef struct {
    const FrontedProvider *provider;
    Upstream *upstream;
    GCancellable *stopped;
    GCancellable *terraform_exited;
    int n_requests; /* how many are being answered; use atomic operations */

    GMutex lock;           /* guards the next two, which never change once they are set */
    TfValue *schema_trees; /* from schema_trees_new() */
    /* This stays NULL if the provider's block has unknown values, as it may during a plan. */
    HypervisorAccess *hypervisor;
} Front;

typedef struct {
    Front *front;
    const char *method; /* the whole path, such as "/tfplugin6.Provider/ReadResource" */
    GBytes *bytes;      /* the request as Terraform sent it */
    Arena *arena;
    TfCall *call; /* collects the front's own diagnostics */
    /* front_request_load_schema_trees() copies these two from the Front, under its lock. */
    const TfValue *schema_trees;
    const HypervisorAccess *hypervisor;
    const FrontedResource *resource; /* NULL if the request is about the provider itself */
    const TfAttribute *additions;    /* what the front adds to that resource or to the block */
} FrontRequest;

/* Sends the request to the upstream provider unchanged, and gives its reply unchanged. */
GBytes *front_request_pass_on(FrontRequest *request, GError **error);
/* Sets the request's schema_trees and hypervisor. Terraform starts a provider several times in a
 * run, and asks only one of those for its schema, so this may have to fetch the schema first. */
bool front_request_load_schema_trees(FrontRequest *request, GError **error);
/* Tells whether the front can reach the hypervisor, once the schema trees are loaded. If the
 * provider's block rules that out, the upstream provider keeps its own wait and outputs. */
bool front_request_can_wait(const FrontRequest *request);

/* The messages and values that the functions below give belong to the request's arena. You may
 * replace a field of such a message, but not change what the field points to. */

/* Parses the request as a message of that type. */
void *front_request_unpack(FrontRequest *request, const ProtobufCMessageDescriptor *type,
                           GError **error);
/* Sends a message to the upstream provider, and gives its reply. `name` is a method's short name,
 * such as "ReadResource", or NULL for the request's own method. */
void *front_request_call(FrontRequest *request, const char *name, const void *message,
                         const ProtobufCMessageDescriptor *reply_type, GError **error);
/* Fetches the upstream provider's schema. The caller holds the Front's lock, since this also sets
 * the Front's schema_trees. */
Pb__SchemaReply *front_request_fetch_schema(FrontRequest *request, GError **error);

/* Decodes a configuration, plan or state, which has to be an object or null. */
bool front_request_decode(FrontRequest *request, const Pb__Value *message, TfValue **value,
                          GError **error);
Pb__Value *front_request_encode(FrontRequest *request, const TfValue *value);
/* Makes the request's arena the owner of the value, and returns the value. */
TfValue *front_request_keep(FrontRequest *request, TfValue *value);
/* Gives a copy of the value without the front's additions. */
TfValue *front_request_strip(FrontRequest *request, const TfValue *value);

/* Appends the front's own diagnostics to those of a reply. */
void front_request_add_diagnostics(FrontRequest *request, Pb__Diagnostic ***diagnostics,
                                   size_t *count);
