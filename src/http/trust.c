/* Which TLS certificates a client accepts: by the system's roots, a CA file or a fingerprint. */
#include "http/trust.h"

#include "http/ca-file.h"
#include "http/pem.h"
#include "http/system-roots.h"
#include "util/reason.h"

struct Trust {
    CaFile *ca_file;
    char *fingerprint;
    bool insecure;
};

Trust *trust_new(Loop *loop, const HttpTrust *settings, LoopFunc ready, void *data)
{
    Trust *trust = g_new0(Trust, 1);
    trust->fingerprint = g_strdup(settings->fingerprint);
    trust->insecure = settings->insecure;

    /* A fingerprint or insecure overrules the file, so it is not read: SSL_CERT_FILE may name a
     * missing one. */
    if (settings->ca_file && !trust->fingerprint && !trust->insecure)
        trust->ca_file = ca_file_open(loop, settings->ca_file, ready, data);
    return trust;
}

void trust_free(Trust *trust)
{
    g_clear_pointer(&trust->ca_file, ca_file_free);
    g_free(trust->fingerprint);
    g_free(trust);
}

bool trust_is_pending(const Trust *trust)
{
    return trust->ca_file && ca_file_is_pending(trust->ca_file);
}

void trust_retry(Trust *trust)
{
    if (trust->ca_file)
        ca_file_retry(trust->ca_file);
}

bool trust_check(const Trust *trust, GError **error)
{
    return !trust->ca_file || ca_file_roots(trust->ca_file, error);
}

/* Parsing the system's bundle costs more than the handshake, so it is not loaded where it has no
 * say. */
static void forget_system_roots(CURL *easy)
{
    curl_easy_setopt(easy, CURLOPT_CAINFO, NULL);
    curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
}

static void verify_nothing(CURL *easy)
{
    forget_system_roots(easy);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, 0L);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, 0L);
}

void trust_only_record(CURL *easy)
{
    verify_nothing(easy);
    curl_easy_setopt(easy, CURLOPT_CERTINFO, 1L);

    /* A resumed session shows no certificate. */
    curl_easy_setopt(easy, CURLOPT_SSL_SESSIONID_CACHE, 0L);
}

/* libcurl parses a blob for each connection, but can be made to parse a file only once. */
static bool keep_parsed_file(CURL *easy)
{
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    return curl_easy_setopt(easy, CURLOPT_CA_CACHE_TIMEOUT, -1L) == CURLE_OK;
#else
    return false;
#endif
}

static void verify_by_roots(const Trust *trust, CURL *easy)
{
    const GString *pem = ca_file_roots(trust->ca_file, NULL);
    struct curl_blob roots = { pem->str, pem->len, CURL_BLOB_NOCOPY };
    const bool file_is_cheaper = ca_file_is_plain_bundle(trust->ca_file) && keep_parsed_file(easy);

    /* A libcurl that is built on GnuTLS takes no blob. It reads the file itself, which must then be
     * plain PEM. */
    forget_system_roots(easy);
    if (file_is_cheaper || curl_easy_setopt(easy, CURLOPT_CAINFO_BLOB, &roots) != CURLE_OK)
        curl_easy_setopt(easy, CURLOPT_CAINFO, ca_file_path(trust->ca_file));
}

/* libcurl keeps a parsed bundle between connections, but only if there is no folder beside it. */
static void verify_by_system(CURL *easy)
{
    system_roots_locate(easy);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    const char *bundle = NULL;
    curl_easy_getinfo(easy, CURLINFO_CAINFO, &bundle);
    if (bundle)
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
#endif
}

void trust_apply(const Trust *trust, CURL *easy)
{
    if (trust->fingerprint)
        trust_only_record(easy);
    else if (trust->insecure)
        verify_nothing(easy);
    else if (trust->ca_file)
        verify_by_roots(trust, easy);
    else
        verify_by_system(easy);
}

bool trust_is_pinned(const Trust *trust)
{
    return trust->fingerprint != NULL;
}

bool trust_accepts(const Trust *trust, const char *fingerprint)
{
    return fingerprint && g_strcmp0(trust->fingerprint, fingerprint) == 0;
}

char *trust_peer_fingerprint(CURL *easy)
{
    struct curl_certinfo *chain = NULL;
    curl_easy_getinfo(easy, CURLINFO_CERTINFO, &chain);
    if (!chain || chain->num_of_certs < 1)
        return NULL;

    /* The other fields are text of the server's choosing, and may be made to look like this one,
     * which comes last. */
    const char *pem = NULL;
    for (const struct curl_slist *field = chain->certinfo[0]; field; field = field->next) {
        if (g_str_has_prefix(field->data, "Cert:"))
            pem = field->data;
    }
    g_autoptr(GBytes) certificate = pem ? pem_next_certificate(&pem) : NULL;
    return certificate ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, certificate) : NULL;
}

/* Writes a fingerprint in capitals and with colons, as Proxmox, vSphere and openssl show it. */
static char *fingerprint_text(const char *hex)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; hex[i]; i++) {
        if (i > 0 && i % 2 == 0)
            g_string_append_c(text, ':');
        g_string_append_c(text, g_ascii_toupper(hex[i]));
    }
    return g_string_free(text, false);
}

static GError *describe_distrust(const Trust *trust, const char *server, const char *cause)
{
    if (!cause)
        return error_advise(g_error_new_literal(REASON_ERROR, REASON_UNTRUSTED, ""),
                            ADVICE_CHECK_FINGERPRINT, server);
    if (trust->ca_file)
        return g_error_new(REASON_ERROR, REASON_UNTRUSTED,
                           "The certificate of %s is not trusted by %s: %s.", server,
                           ca_file_title(trust->ca_file), cause);
    return g_error_new(REASON_ERROR, REASON_UNTRUSTED, "The certificate of %s is not trusted: %s.",
                       server, cause);
}

GError *trust_refusal(const Trust *trust, const char *server, const char *cause,
                      const char *fingerprint)
{
    GError *error = describe_distrust(trust, server, cause);

    if (fingerprint) {
        g_autofree char *shown = fingerprint_text(fingerprint);
        error_advise(error, ADVICE_SET_FINGERPRINT, shown);
    }
    if (!trust->fingerprint && (!trust->ca_file || ca_file_is_from_environment(trust->ca_file)))
        error_advise(error, ADVICE_SET_CA_FILE, NULL);
    return error;
}
