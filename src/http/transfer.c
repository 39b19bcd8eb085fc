/* Sets up one request as a libcurl handle, and interprets how it ended. */
#include "http/transfer.h"

#include "util/input-limits.h"
#include "util/reason.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    UPLOAD_STALL_SECONDS = 120,
    MAX_HEADER_KIB = 256,
};

struct Transfer {
    const Trust *trust;
    CURL *easy;
    struct curl_slist *headers;
    curl_mime *form;
    char *server; /* "HOST:PORT", for messages */

    bool can_leave_resolver;
    bool resolving;
    bool connected; /* the request may have been sent */
    bool abandoned;

    /* Once this is set, the transfer only fetches the certificate's fingerprint. */
    char *verification_failure;
    char *fingerprint;

    HttpResponse response;
    size_t header_bytes;
    size_t body_bytes;
    HttpFilter filter;
    void *filter_data;
    GError *error; /* why one of our callbacks stopped it */
    char detail[CURL_ERROR_SIZE];
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transfer, transfer_free)

static size_t refuse_size(Transfer *transfer, const char *part, int limit, const char *unit)
{
    if (!transfer->error)
        g_set_error(&transfer->error, REASON_ERROR, REASON_BAD_REPLY,
                    "The %s from %s is larger than the limit of %d %s.", part, transfer->server,
                    limit, unit);
    return 0;
}

static size_t filter_body(Transfer *transfer, const char *bytes, size_t size)
{
    GString *body = transfer->response.body;

    transfer->body_bytes += size;
    if (transfer->body_bytes > (size_t)MAX_FILTERED_MIB * 1024 * 1024)
        return refuse_size(transfer, "reply", MAX_FILTERED_MIB, "MiB");

    transfer->filter(bytes, size, body, transfer->filter_data);
    if (body->len > MAX_REPLY_BYTES)
        return refuse_size(transfer, "reply", MAX_REPLY_MIB, "MiB");
    return size;
}

static size_t receive_body(char *bytes, size_t one, size_t size, void *data)
{
    Transfer *transfer = data;
    GString *body = transfer->response.body;

    if (transfer->filter)
        return filter_body(transfer, bytes, size);
    if (body->len + size > MAX_REPLY_BYTES)
        return refuse_size(transfer, "reply", MAX_REPLY_MIB, "MiB");
    g_string_append_len(body, bytes, (gssize)size);
    return size;
}

/* A response may follow an interim one, and then replaces it. */
static void begin_response(HttpResponse *response, const char *status_line)
{
    g_auto(GStrv) words = g_strsplit(status_line, " ", 3);

    g_free(response->phrase);
    response->phrase = g_strdup(g_strv_length(words) == 3 ? words[2] : "");
    g_ptr_array_set_size(response->headers, 0);
}

static size_t receive_header(char *bytes, size_t one, size_t size, void *data)
{
    Transfer *transfer = data;

    transfer->header_bytes += size;
    if (transfer->header_bytes > MAX_HEADER_KIB * 1024)
        return refuse_size(transfer, "reply's header", MAX_HEADER_KIB, "KiB");

    g_autofree char *line = g_strchomp(g_utf8_make_valid(bytes, (gssize)size));
    if (g_str_has_prefix(line, "HTTP/"))
        begin_response(&transfer->response, line);
    else if (*line)
        g_ptr_array_add(transfer->response.headers, g_steal_pointer(&line));
    return size;
}

/* A reused connection shows no certificate. It has passed this check before, because libcurl closes
 * any connection that check_connection() refuses. */
static bool pinned_certificate_is_shown(Transfer *transfer)
{
    long new_connections = 1;
    curl_easy_getinfo(transfer->easy, CURLINFO_NUM_CONNECTS, &new_connections);

    g_autofree char *fingerprint = trust_peer_fingerprint(transfer->easy);
    if ((!fingerprint && new_connections == 0) || trust_accepts(transfer->trust, fingerprint))
        return true;
    transfer->error = trust_refusal(transfer->trust, transfer->server, NULL, fingerprint);
    return false;
}

/* Runs when there is a connection, new or kept, and before the request is sent on it. */
static int check_connection(void *data, char *remote_address, char *local_address, int remote_port,
                            int local_port)
{
    Transfer *transfer = data;

    transfer->resolving = false;
    if (transfer->abandoned)
        return CURL_PREREQFUNC_ABORT;
    if (transfer->verification_failure) {
        transfer->fingerprint = trust_peer_fingerprint(transfer->easy);
        return CURL_PREREQFUNC_ABORT;
    }
    if (trust_is_pinned(transfer->trust) && !pinned_certificate_is_shown(transfer))
        return CURL_PREREQFUNC_ABORT;

    transfer->connected = true;
    return CURL_PREREQFUNC_OK;
}

static int note_resolving(void *resolver, void *reserved, void *data)
{
    Transfer *transfer = data;
    transfer->resolving = true;
    return 0;
}

static int note_resolved(void *data, curl_socket_t fd, curlsocktype purpose)
{
    Transfer *transfer = data;
    transfer->resolving = false;
    return CURL_SOCKOPT_OK;
}

static void set_callbacks(Transfer *transfer)
{
    CURL *easy = transfer->easy;

    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->detail);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, receive_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, check_connection);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_RESOLVER_START_FUNCTION, note_resolving);
    curl_easy_setopt(easy, CURLOPT_RESOLVER_START_DATA, transfer);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, note_resolved);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTDATA, transfer);
}

static void set_connection_options(Transfer *transfer, const HttpRequest *request)
{
    CURL *easy = transfer->easy;

    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    /* Proxmox closes a connection after 5 idle seconds, and libcurl gives up on a request after
     * trying five closed connections. So none is reused after 3 s. */
    curl_easy_setopt(easy, CURLOPT_MAXAGE_CONN, 3L);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, (long)request->at_most_once);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_LIMIT_SECONDS);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)((request->time_limit + 999) / 1000));

    /* HTTP/2 has no reason phrase, which is all that older Proxmox releases say of an error. */
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);

#if CURL_AT_LEAST_VERSION(7, 87, 0)
    transfer->can_leave_resolver = curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L) == CURLE_OK;
#endif
}

static bool set_url(Transfer *transfer, const char *url, GError **error)
{
    static const char scheme[] = "https://";

    if (!g_str_has_prefix(url, scheme)) {
        g_set_error(error, USAGE_ERROR, 0, "\"%s\" is not an https URL", url);
        return false;
    }
    const char *server = url + strlen(scheme);
    transfer->server = g_strndup(server, strcspn(server, "/?"));
    curl_easy_setopt(transfer->easy, CURLOPT_URL, url);
    curl_easy_setopt(transfer->easy, CURLOPT_PATH_AS_IS, 1L);
    return true;
}

static bool set_headers(Transfer *transfer, const char *const *headers, GError **error)
{
    /* Some servers never answer "Expect: 100-continue". */
    transfer->headers = curl_slist_append(NULL, "Expect:");

    for (size_t i = 0; headers && headers[i]; i++) {
        g_auto(GStrv) parts = g_strsplit(headers[i], ":", 2);
        if (g_strv_length(parts) != 2 || !http_header_is_valid(parts[0], parts[1])) {
            g_set_error(error, USAGE_ERROR, 0, "a header has a character that HTTP forbids");
            return false;
        }
        transfer->headers = curl_slist_append(transfer->headers, headers[i]);
    }
    curl_easy_setopt(transfer->easy, CURLOPT_HTTPHEADER, transfer->headers);
    curl_easy_setopt(transfer->easy, CURLOPT_USERAGENT, "guestip/" GUESTIP_VERSION);
    curl_easy_setopt(transfer->easy, CURLOPT_ACCEPT_ENCODING, "gzip");
    return true;
}

/* Only a regular file has the length that must be announced. */
static bool check_upload(const char *path, GError **error)
{
    struct stat status;
    const bool readable = stat(path, &status) == 0 && access(path, R_OK) == 0;

    if (readable && S_ISREG(status.st_mode))
        return true;
    g_set_error(error, USAGE_ERROR, 0, "cannot upload \"%s\": %s", path,
                readable ? "it is not a regular file" : g_strerror(errno));
    return false;
}

static bool set_upload(Transfer *transfer, const HttpUpload *upload, GError **error)
{
    if (!check_upload(upload->path, error))
        return false;

    transfer->form = curl_mime_init(transfer->easy);
    for (size_t i = 0; upload->fields && upload->fields[i]; i += 2) {
        curl_mimepart *field = curl_mime_addpart(transfer->form);
        curl_mime_name(field, upload->fields[i]);
        curl_mime_data(field, upload->fields[i + 1], CURL_ZERO_TERMINATED);
    }

    curl_mimepart *file = curl_mime_addpart(transfer->form);
    curl_mime_name(file, upload->file_field);
    curl_mime_filedata(file, upload->path);
    curl_mime_filename(file, upload->file_name);
    curl_mime_type(file, "application/octet-stream");

    curl_easy_setopt(transfer->easy, CURLOPT_MIMEPOST, transfer->form);
    curl_easy_setopt(transfer->easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(transfer->easy, CURLOPT_LOW_SPEED_TIME, (long)UPLOAD_STALL_SECONDS);
    return true;
}

Transfer *transfer_new(const Trust *trust, const HttpRequest *request, GError **error)
{
    g_autoptr(Transfer) transfer = g_new0(Transfer, 1);
    transfer->trust = trust;
    transfer->filter = request->filter;
    transfer->filter_data = request->filter_data;
    transfer->easy = curl_easy_init();
    transfer->response.phrase = g_strdup("");
    transfer->response.headers = g_ptr_array_new_with_free_func(g_free);
    transfer->response.body = g_string_new(NULL);

    if (!set_url(transfer, request->url, error) || !set_headers(transfer, request->headers, error))
        return NULL;
    if (request->upload && !set_upload(transfer, request->upload, error))
        return NULL;
    if (request->body)
        curl_easy_setopt(transfer->easy, CURLOPT_COPYPOSTFIELDS, request->body);
    curl_easy_setopt(transfer->easy, CURLOPT_CUSTOMREQUEST, request->method);

    set_callbacks(transfer);
    set_connection_options(transfer, request);
    return g_steal_pointer(&transfer);
}

void transfer_free(Transfer *transfer)
{
    curl_easy_cleanup(transfer->easy);
    curl_slist_free_all(transfer->headers);
    curl_mime_free(transfer->form);
    g_free(transfer->server);
    g_free(transfer->verification_failure);
    g_free(transfer->fingerprint);
    g_free(transfer->response.phrase);
    g_ptr_array_unref(transfer->response.headers);
    g_string_free(transfer->response.body, true);
    g_clear_error(&transfer->error);
    g_free(transfer);
}

CURL *transfer_handle(const Transfer *transfer)
{
    return transfer->easy;
}

bool transfer_would_block(const Transfer *transfer)
{
    return transfer->resolving && !transfer->can_leave_resolver;
}

void transfer_abandon(Transfer *transfer)
{
    transfer->abandoned = true;
}

/* libcurl may quote a proxy's URL, password and all. */
static const char *failure_detail(const Transfer *transfer, CURLcode result)
{
    const bool usable = *transfer->detail && !strchr(transfer->detail, '@');
    return usable ? transfer->detail : curl_easy_strerror(result);
}

bool transfer_retry_for_fingerprint(Transfer *transfer, CURLcode result)
{
    if (transfer->verification_failure ||
        (result != CURLE_PEER_FAILED_VERIFICATION && result != CURLE_SSL_CACERT_BADFILE))
        return false;

    transfer->verification_failure = g_strdup(failure_detail(transfer, result));
    trust_only_record(transfer->easy);
    curl_easy_setopt(transfer->easy, CURLOPT_CAINFO_BLOB, NULL);
    curl_easy_setopt(transfer->easy, CURLOPT_FRESH_CONNECT, 1L);
    return true;
}

static const char *connection_advice(const Transfer *transfer, CURLcode result)
{
    long errno_value = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_OS_ERRNO, &errno_value);

    if (errno_value == EMFILE || errno_value == ENFILE)
        return "Raise the limit on open files (ulimit -n).";
    if (result == CURLE_SSL_CONNECT_ERROR)
        return "The TLS handshake failed: check that this port serves HTTPS.";
    if (result == CURLE_OPERATION_TIMEDOUT)
        return "The connection or its TLS handshake stalled: check the port, firewalls and "
               "https_proxy.";
    return "Check the address, the port, and https_proxy and no_proxy.";
}

static GError *explain_failure(const Transfer *transfer, CURLcode result)
{
    const char *server = transfer->server;
    const char *detail = failure_detail(transfer, result);

    if (transfer->verification_failure)
        return trust_refusal(transfer->trust, server, transfer->verification_failure,
                             transfer->fingerprint);
    if (transfer->error)
        return g_error_copy(transfer->error);
    if (!transfer->connected)
        return g_error_new(REASON_ERROR, REASON_UNREACHABLE, "Cannot connect to %s: %s. %s", server,
                           detail, connection_advice(transfer, result));

    switch (result) {
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_WEIRD_SERVER_REPLY:
    case CURLE_BAD_CONTENT_ENCODING:
    case CURLE_OUT_OF_MEMORY: /* one header line over libcurl's own limit */
        return g_error_new(REASON_ERROR, REASON_BAD_REPLY,
                           "The reply from %s is not valid HTTP: %s.", server, detail);
    case CURLE_OPERATION_TIMEDOUT:
        return g_error_new(PASSING_ERROR, REASON_UNREACHABLE, "%s did not answer in time: %s.",
                           server, detail);
    default:
        return g_error_new(PASSING_ERROR, REASON_UNREACHABLE,
                           "The connection to %s was cut off: %s.", server, detail);
    }
}

const HttpResponse *transfer_finish(Transfer *transfer, CURLcode result, GError **error)
{
    if (result != CURLE_OK) {
        g_propagate_error(error, explain_failure(transfer, result));
        return NULL;
    }

    long status = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    transfer->response.status = (int)status;
    return &transfer->response;
}
