/* Which TLS certificates a client accepts. */
#pragma once

#include "http/http.h"

#include <curl/curl.h>

typedef struct Trust Trust;

/* It is pending until its CA file is read. If it starts so, ready is called when that ends. */
Trust *trust_new(Loop *loop, const HttpTrust *settings, LoopFunc ready, void *data);
void trust_free(Trust *trust);
bool trust_is_pending(const Trust *trust);

/* Reads the CA file again if it was unusable, which makes the trust pending once more. */
void trust_retry(Trust *trust);

/* Whether it can be applied: it is not pending, and any CA file is sound. */
bool trust_check(const Trust *trust, GError **error);

/* Makes a handle verify the server. If the trust is pinned, the caller has the last word: it must
 * ask trust_accepts() about each new connection. */
void trust_apply(const Trust *trust, CURL *easy);
bool trust_is_pinned(const Trust *trust);
bool trust_accepts(const Trust *trust, const char *fingerprint);

/* Makes a handle accept any certificate, and keep it for trust_peer_fingerprint(). */
void trust_only_record(CURL *easy);

/* Of the certificate on the connection that the handle has just made; NULL if there is none. */
char *trust_peer_fingerprint(CURL *easy);

/* cause is the TLS library's complaint, or NULL if a pinned certificate differed. fingerprint is
 * that of the certificate shown, if known. */
GError *trust_refusal(const Trust *trust, const char *server, const char *cause,
                      const char *fingerprint);
