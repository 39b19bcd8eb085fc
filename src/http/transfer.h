/* One request as a libcurl handle: its options, what it receives, and what its end means. */
#pragma once

#include "http/trust.h"

typedef struct Transfer Transfer;

enum {
    /* Less than the default time-out of a single look, so that it can name the cause. */
    CONNECT_LIMIT_SECONDS = 8
};

/* The caller applies the trust to its handle, before running it. */
Transfer *transfer_new(const Trust *trust, const HttpRequest *request, GError **error);

/* Its handle must be in no multi handle, here and in the next function. */
void transfer_free(Transfer *transfer);

/* If result says that the certificate failed, changes the handle so that running it again sends
 * nothing and only learns the fingerprint, and gives true. */
bool transfer_turn_into_probe(Transfer *transfer, CURLcode result);

CURL *transfer_handle(const Transfer *transfer);

/* Whether taking the handle from its multi handle now would wait for a name look-up. */
bool transfer_would_block(const Transfer *transfer);

/* Makes it end before it sends its request. */
void transfer_abandon(Transfer *transfer);

/* The response of a transfer that has ended; it lasts as long as the transfer. */
const HttpResponse *transfer_finish(Transfer *transfer, CURLcode result, GError **error);
