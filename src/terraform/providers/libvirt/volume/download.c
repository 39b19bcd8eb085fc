/* Downloads with libcurl. Nothing is buffered: a slow sink slows the server down. */
#include "terraform/providers/libvirt/volume/download.h"

#include <curl/curl.h>

#include "http/system-roots.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURLU, curl_url_cleanup)

enum {
    ATTEMPTS = 3,
    RETRY_DELAY_MS = 1000,
    CONNECT_SECONDS = 30,
    STALL_SECONDS = 120,
    MAX_REDIRECTS = 10,
    BUFFER_SIZE = 256 * 1024,
};

typedef struct {
    CURL *curl;
    const ByteSink *sink;
    GCancellable *cancellable;
    bool begun;
    GError *error; /* the sink's, or the cancellation */
    char cause[CURL_ERROR_SIZE];
} Transfer;

void download_init(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

/* The query is removed too, because a signed URL has its secret there. */
static char *url_without_secrets(const char *url)
{
    g_autoptr(CURLU) parts = curl_url();
    char *text = NULL;

    if (curl_url_set(parts, CURLUPART_URL, url, 0) != CURLUE_OK)
        return g_strdup("the URL");
    curl_url_set(parts, CURLUPART_USER, NULL, 0);
    curl_url_set(parts, CURLUPART_PASSWORD, NULL, 0);
    curl_url_set(parts, CURLUPART_QUERY, NULL, 0);
    curl_url_get(parts, CURLUPART_URL, &text, 0);

    char *copy = g_strdup(text ? text : "the URL");
    curl_free(text);
    return copy;
}

static long response_status(const Transfer *transfer)
{
    long status = 0;

    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static bool begin_once(Transfer *transfer)
{
    const ByteSink *sink = transfer->sink;
    curl_off_t size = -1;

    if (transfer->begun)
        return true;
    transfer->begun = true;
    curl_easy_getinfo(transfer->curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &size);
    return sink->begin(size, sink->data, &transfer->error);
}

static size_t on_data(char *bytes, size_t one, size_t size, void *data)
{
    Transfer *transfer = data;
    const ByteSink *sink = transfer->sink;

    if (response_status(transfer) != 200 || !begin_once(transfer) ||
        !sink->write(bytes, size, sink->data, &transfer->error))
        return 0;
    return size;
}

static int on_progress(void *data, curl_off_t to_receive, curl_off_t received, curl_off_t to_send,
                       curl_off_t sent)
{
    Transfer *transfer = data;

    return transfer->error ||
           g_cancellable_set_error_if_cancelled(transfer->cancellable, &transfer->error);
}

static void set_trust(CURL *curl)
{
    const char *ca_file = g_getenv("SSL_CERT_FILE");

    if (ca_file && *ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, ca_file);
    else
        system_roots_locate(curl);
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
#else
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
}

static void prepare(Transfer *transfer, const char *url)
{
    CURL *curl = transfer->curl;

    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "guestip/" GUESTIP_VERSION);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MAX_REDIRECTS);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)STALL_SECONDS);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, (long)BUFFER_SIZE);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->cause);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

static CURLcode perform(Transfer *transfer)
{
    CURLcode code = curl_easy_perform(transfer->curl);

    for (int attempt = 1; attempt < ATTEMPTS; attempt++) {
        if (transfer->error || response_status(transfer) < 500)
            break;
        g_usleep(RETRY_DELAY_MS * G_TIME_SPAN_MILLISECOND);
        code = curl_easy_perform(transfer->curl);
    }
    return code;
}

bool download_url(const char *url, const ByteSink *sink, GCancellable *cancellable, GError **error)
{
    Transfer transfer = { .sink = sink, .cancellable = cancellable };
    g_autoptr(CURL) curl = curl_easy_init();

    transfer.curl = curl;
    prepare(&transfer, url);
    set_trust(curl);

    const CURLcode code = perform(&transfer);
    const long status = response_status(&transfer);
    if (code == CURLE_OK && status == 200 && begin_once(&transfer))
        return true;
    if (transfer.error) {
        g_propagate_error(error, transfer.error);
        return false;
    }

    g_autofree char *shown = url_without_secrets(url);
    const bool refused = status != 200 && (code == CURLE_OK || code == CURLE_WRITE_ERROR);
    if (refused)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                    "Cannot download %s: the server answered with status %ld.", shown, status);
    else
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "Cannot download %s: %s.", shown,
                    *transfer.cause ? transfer.cause : curl_easy_strerror(code));
    return false;
}
