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

/* Which servers a client trusts. A fingerprint decides alone, then insecure, then the CA file. If
 * none is set, the system's roots decide. */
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

/* Receives each piece of a reply's body as it arrives, and appends what is worth keeping to
 * body. */
typedef void (*HttpFilter)(const char *bytes, size_t size, GString *body, void *data);

/* http_send() copies all of this. */
typedef struct {
    const char *method;         /* NULL is GET */
    const char *url;            /* https; it may be quoted in messages */
    const char *const *headers; /* "Name: value" each, then NULL; never quoted */
    const char *body;
    const HttpUpload *upload; /* in place of body */
    /* For the whole call, or 0 for none; connecting is limited to 8 s anyway. */
    int64_t time_limit;

    /* libcurl sends a request again if a reused connection dies before the reply begins. Set this
     * for a request that must not be repeated, and it gets a new connection. */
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
 *   REASON_ERROR  REASON_UNTRUSTED    with advice that gives the certificate's fingerprint
 *   REASON_ERROR  REASON_BAD_REPLY    not HTTP, or over a limit
 *   USAGE_ERROR                       the file to upload cannot be read, or a header is not valid
 */
typedef void (*HttpDone)(const HttpResponse *response, const GError *error, void *data);

/* Makes a client, and blocks SIGPIPE in the calling thread. A CA file is read in the background.
 * Calls wait up to 8 s for that, and fail with REASON_UNTRUSTED if the file is unusable. */
HttpClient *http_client_new(Loop *loop, const HttpTrust *settings);

/* Cancels the calls under way, and frees the client. */
void http_client_free(HttpClient *client);

/* Calls done once, later, unless the call is cancelled. The handle is valid until then. */
HttpCall *http_send(HttpClient *client, const HttpRequest *request, HttpDone done, void *data);

/* Ends a call, whose done is then never called. */
void http_cancel(HttpCall *call);

/* Gives the value of the first header of that name, in any letter case, or NULL. To get each of
 * several, pass a position that starts at 0. Otherwise position may be NULL. */
const char *http_response_header(const HttpResponse *response, const char *name,
                                 unsigned *position);

/* A redirect or an HTML page comes from a proxy or a wrong address, and not from an API. For those
 * this gives a message that quotes the target or the title, with the secrets hidden. For any other
 * response it gives NULL. */
char *http_response_describe_non_api(const HttpResponse *response, const GPtrArray *secrets);

/* Turns "SCHEME://HOST[:PORT][/PREFIX]" into "https://HOST:PORT[/PREFIX]", with no final slash.
 * Fails with REASON_UNREACHABLE, and does not quote a URI that may hold a password. */
char *http_base_url(const char *text, int default_port, GError **error);

/* Tells whether the name and the value make exactly one header, with no line break or the like. */
bool http_header_is_valid(const char *name, const char *value);
