/* Decides which TLS certificates an HttpClient accepts, and sets libcurl's options accordingly. */
#pragma once

#include "http/http.h"

#include <curl/curl.h>

typedef struct Trust Trust;

/* A trust is pending while its CA file is being read, and ready is called when that has ended. */
Trust *trust_new(Loop *loop, const HttpTrust *settings, LoopFunc ready, void *data);
void trust_free(Trust *trust);
bool trust_is_pending(const Trust *trust);

/* Reads the CA file again if it was unusable, which makes the trust pending once more. */
void trust_retry(Trust *trust);

/* Succeeds if the trust can be applied, which needs any CA file to be read and usable. */
bool trust_check(const Trust *trust, GError **error);

/* Makes a handle verify the server. With a pinned fingerprint libcurl verifies nothing, so the
 * caller must ask trust_accepts() about each new connection. */
void trust_apply(const Trust *trust, CURL *easy);
bool trust_is_pinned(const Trust *trust);
bool trust_accepts(const Trust *trust, const char *fingerprint);

/* Makes a handle accept any certificate, and keep it for trust_peer_fingerprint(). */
void trust_only_record(CURL *easy);

/* Gives the SHA-256 of the certificate on the handle's new connection, or NULL if it shows none. */
char *trust_peer_fingerprint(CURL *easy);

/* Makes the error for a certificate that was refused. cause is the TLS library's message, or NULL
 * if the certificate is not the pinned one. fingerprint is that of the certificate, or NULL if
 * unknown. */
GError *trust_refusal(const Trust *trust, const char *server, const char *cause,
                      const char *fingerprint);
