/* HTTPS requests on the loop. Every function here runs on the loop's thread, and none blocks.
 *
 * The server's certificate is checked on each connection before a byte of the request is sent.
 * Proxies come from https_proxy, all_proxy and no_proxy. Redirects are not followed, and no cookie
 * is kept: a caller reads Set-Cookie and sends Cookie itself. */
#pragma once

#include "loop/loop.h"

#include <gio/gio.h>

typedef struct HttpClient HttpClient;
typedef struct HttpCall HttpCall;

enum {
    MAX_FILTERED_MIB = 256
};

/* With nothing set, the system's roots. A fingerprint alone decides, whatever else is set, and
 * insecure comes next. */
typedef struct {
    const char *ca_file;
    const char *fingerprint; /* SHA-256 of the certificate, as 64 lower-case hex digits */
    bool insecure;
} HttpTrust;

/* A multipart form whose last part is a file, which is read as it is sent. */
typedef struct {
    const char *const *fields; /* name, value, name, value, ..., NULL */
    const char *file_field;
    const char *file_name; /* as the server is told */
    const char *path;
} HttpUpload;

/* Gets each piece of a reply's body as it arrives, and changes body to hold what is worth keeping.
 */
typedef void (*HttpFilter)(const char *bytes, size_t size, GString *body, void *data);

/* All of it is copied. */
typedef struct {
    const char *method;         /* NULL is GET */
    const char *url;            /* https; it may be quoted in messages */
    const char *const *headers; /* "Name: value" each, then NULL; never quoted */
    const char *body;
    const HttpUpload *upload; /* in place of body */
    int64_t time_limit;       /* for the whole call; 0 is none. Connecting has a limit of its own */

    /* A request is sent again if a kept connection dies before the first byte of the reply. This
     * forbids that, at the price of a new connection. */
    bool at_most_once;

    /* Optional. MAX_REPLY_BYTES then limits what is kept, and MAX_FILTERED_MIB what is received. */
    HttpFilter filter;
    void *filter_data;
} HttpRequest;

typedef struct {
    int status;
    char *phrase;       /* what follows the status, as valid UTF-8; may be "" */
    GPtrArray *headers; /* of "Name: value" */
    GString *body;      /* decompressed, and at most MAX_REPLY_BYTES */
} HttpResponse;

/* Gets a response, of any status, or else an error; both last until it returns. It may start and
 * cancel calls, and free the client. The errors:
 *   REASON_ERROR  REASON_UNREACHABLE  no connection, so nothing was sent
 *   PASSING_ERROR REASON_UNREACHABLE  cut off or timed out; the server may have acted
 *   REASON_ERROR  REASON_UNTRUSTED    with the certificate's fingerprint and the flags to use
 *   REASON_ERROR  REASON_BAD_REPLY    not HTTP, or over a limit
 *   USAGE_ERROR                       the file to upload cannot be read, or a header is not valid
 */
typedef void (*HttpDone)(const HttpResponse *response, const GError *error, void *data);

/* Fails with REASON_UNTRUSTED if the CA file is unreadable or holds no certificate; if that is a
 * pipe, calls wait for its end, and fail instead. It blocks SIGPIPE in the calling thread. */
HttpClient *http_client_new(Loop *loop, const HttpTrust *settings);

/* Cancels the calls under way. */
void http_client_free(HttpClient *client);

/* Calls done once, later, unless the call is cancelled. The handle is valid until then. */
HttpCall *http_send(HttpClient *client, const HttpRequest *request, HttpDone done, void *data);

/* Ends a call, whose done is then never called. */
void http_cancel(HttpCall *call);

/* The value of the first header of that name, in any case, at or after *position, which is moved
 * past it; NULL if there is none. position may be NULL. */
const char *http_response_header(const HttpResponse *response, const char *name,
                                 unsigned *position);

/* For a redirect or an HTML page, a sentence that says so and quotes its target or title with the
 * secrets hidden; else NULL. These come from a proxy or a wrong address, not from an API. */
char *http_response_describe_stray(const HttpResponse *response, const GPtrArray *secrets);

/* "https://HOST:PORT[/PREFIX]", with no final slash, from "SCHEME://HOST[:PORT][/PREFIX]". Fails
 * with REASON_UNREACHABLE, and quotes nothing if the URI may hold a password. */
char *http_base_url(const char *text, int default_port, GError **error);

/* Whether a header of that name and value would be one header and nothing more. */
bool http_header_is_valid(const char *name, const char *value);
