/* A transfer is one HTTPS request as a libcurl easy handle. This file sets its options, collects
 * its response within the size limits, and turns libcurl's result into an error for the user. */
#pragma once

#include "http/trust.h"

typedef struct Transfer Transfer;

enum {
    /* This covers the name look-up, the connection and the handshake. It is less than the 10 s of
     * "guestip get", so that the user hears the cause instead of a time-out. */
    CONNECT_LIMIT_SECONDS = 8
};

/* The caller must call trust_apply() on the handle before it runs. */
Transfer *transfer_new(const Trust *trust, const HttpRequest *request, GError **error);

/* The handle must have been removed from its multi handle. */
void transfer_free(Transfer *transfer);

/* If result says that the certificate was not trusted, this prepares the handle to connect once
 * more and returns true. That connection sends no request, and only learns the certificate's
 * fingerprint for the message. The handle must have been removed from its multi handle. */
bool transfer_retry_for_fingerprint(Transfer *transfer, CURLcode result);

CURL *transfer_handle(const Transfer *transfer);

/* Whether taking the handle from its multi handle now would wait for a name look-up. */
bool transfer_would_block(const Transfer *transfer);

/* Makes the transfer end as soon as it has a connection, without sending its request. */
void transfer_abandon(Transfer *transfer);

/* Gives the response of a transfer that has ended, which the transfer owns, or an error as for
 * HttpDone. */
const HttpResponse *transfer_finish(Transfer *transfer, CURLcode result, GError **error);
