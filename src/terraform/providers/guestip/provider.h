/* The guestip provider, whose guestip_wait waits for a VM that any other provider has made. */
#pragma once

#include "terraform/plugin/call.h"
#include "terraform/wait/library-client.h"

extern const TfProvider guestip_provider;
extern const TfResource wait_resource;
extern const TfResource wait_data_source;
extern const TfFunction pick_function;
extern const TfFunction filter_function;

/* What the provider's handlers find in call->provider. */
typedef struct {
    GuestipClient *client; /* All waits use it, and so share connections and pacing. */
    /* An argument of the provider's block that is not known until the apply, or NULL. Until then
     * a look could go to the wrong hypervisor, or with the wrong credentials. */
    const char *unknown_argument;
} WaitProvider;

/* This is for an attribute's .validate. */
bool validate_uri(const TfValue *value, GError **error);
