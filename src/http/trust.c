/* Which TLS certificates a client accepts: by the system's roots, a CA file or a fingerprint. */
#include "http/trust.h"

#include "core/input-limits.h"
#include "core/reason.h"
#include "core/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const char pem_begin[] = "-----BEGIN CERTIFICATE-----";
static const char pem_end[] = "-----END CERTIFICATE-----";

enum {
    PEM_LINE_LENGTH = 64
};

struct Trust {
    char *ca_file;
    GString *roots; /* the file's certificates, as clean PEM */
    char *fingerprint;
    bool insecure;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trust, trust_free)

/* The next certificate at *cursor, which is moved past it. Line ends and indentation don't matter.
 */
static GBytes *next_pem_certificate(const char **cursor)
{
    const char *begin = strstr(*cursor, pem_begin);
    const char *end = begin ? strstr(begin + strlen(pem_begin), pem_end) : NULL;
    if (!end)
        return NULL;

    begin += strlen(pem_begin);
    g_autofree char *base64 = g_strndup(begin, end - begin);
    gsize size = 0;
    guchar *der = g_base64_decode(base64, &size);
    *cursor = end;
    return g_bytes_new_take(der, size);
}

/* A certificate is an ASN.1 sequence with a length of one or two bytes, which must fit. */
static bool looks_like_der(const uint8_t *bytes, size_t size)
{
    if (size < 4 || bytes[0] != 0x30)
        return false;
    if (bytes[1] == 0x81)
        return size == 3U + bytes[2];
    return bytes[1] == 0x82 && size == 4U + bytes[2] * 256U + bytes[3];
}

static void append_pem(GString *pem, const uint8_t *der, size_t size)
{
    g_autofree char *base64 = g_base64_encode(der, size);
    const size_t length = strlen(base64);

    g_string_append_printf(pem, "%s\n", pem_begin);
    for (size_t i = 0; i < length; i += PEM_LINE_LENGTH) {
        g_string_append_len(pem, base64 + i, MIN(length - i, PEM_LINE_LENGTH));
        g_string_append_c(pem, '\n');
    }
    g_string_append_printf(pem, "%s\n", pem_end);
}

/* Gives what is wrong with the content, or NULL. */
static const char *collect_certificates(GString *pem, const GByteArray *content)
{
    if (looks_like_der(content->data, content->len)) {
        append_pem(pem, content->data, content->len);
        return NULL;
    }

    g_autoptr(GString) text = text_decode(content->data, content->len, NULL);
    if (!text)
        return "starts as UTF-16, but is broken";
    if (strlen(text->str) != text->len)
        return "is neither PEM nor DER; if it is UTF-16, it needs a byte order mark";

    const char *cursor = text->str;
    for (;;) {
        g_autoptr(GBytes) certificate = next_pem_certificate(&cursor);
        if (!certificate)
            break;

        gsize size = 0;
        const uint8_t *der = g_bytes_get_data(certificate, &size);
        if (!looks_like_der(der, size))
            return "holds a damaged certificate";
        append_pem(pem, der, size);
    }
    if (strstr(cursor, pem_begin))
        return "holds a certificate that is cut off";
    return pem->len > 0 ? NULL : "holds no certificate";
}

/* Stops just past the limit, since the file may be endless. Gives 0 or an errno. */
static int read_within_limit(const char *path, GByteArray *content)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;

    uint8_t buffer[8192];
    ssize_t size = 0;
    while (content->len <= MAX_REPLY_BYTES && (size = read(fd, buffer, sizeof buffer)) > 0)
        g_byte_array_append(content, buffer, size);

    const int problem = size < 0 ? errno : 0;
    close(fd);
    return problem;
}

static GString *read_roots(const char *path, GError **error)
{
    g_autoptr(GByteArray) content = g_byte_array_new();
    const int errno_value = read_within_limit(path, content);
    if (errno_value) {
        g_set_error(error, REASON_ERROR, REASON_UNTRUSTED, "Cannot read the CA file \"%s\": %s.",
                    path, g_strerror(errno_value));
        return NULL;
    }
    if (content->len > MAX_REPLY_BYTES) {
        g_set_error(error, REASON_ERROR, REASON_UNTRUSTED,
                    "The CA file \"%s\" is larger than the limit of %d MiB.", path, MAX_REPLY_MIB);
        return NULL;
    }

    g_autoptr(GString) pem = g_string_new(NULL);
    const char *problem = collect_certificates(pem, content);
    if (problem) {
        g_set_error(error, REASON_ERROR, REASON_UNTRUSTED, "The CA file \"%s\" %s.", path, problem);
        return NULL;
    }
    return g_steal_pointer(&pem);
}

Trust *trust_new(const HttpTrust *settings, GError **error)
{
    g_autoptr(Trust) trust = g_new0(Trust, 1);
    trust->ca_file = g_strdup(settings->ca_file);
    trust->fingerprint = g_strdup(settings->fingerprint);
    trust->insecure = settings->insecure;

    if (trust->ca_file) {
        trust->roots = read_roots(trust->ca_file, error);
        if (!trust->roots)
            return NULL;
    }
    return g_steal_pointer(&trust);
}

void trust_free(Trust *trust)
{
    if (trust->roots)
        g_string_free(trust->roots, true);
    g_free(trust->ca_file);
    g_free(trust->fingerprint);
    g_free(trust);
}

/* Parsing the system's bundle costs more than the handshake. */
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

static void verify_by_roots(const Trust *trust, CURL *easy)
{
    struct curl_blob roots = { trust->roots->str, trust->roots->len, CURL_BLOB_NOCOPY };

    /* libcurl on GnuTLS takes only a file. */
    forget_system_roots(easy);
    if (curl_easy_setopt(easy, CURLOPT_CAINFO_BLOB, &roots) != CURLE_OK)
        curl_easy_setopt(easy, CURLOPT_CAINFO, trust->ca_file);
}

/* libcurl keeps a parsed bundle between connections, but only if there is no folder beside it. */
static void verify_by_system(CURL *easy)
{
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
    else if (trust->roots)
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

char *peer_fingerprint(CURL *easy)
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
    g_autoptr(GBytes) certificate = pem ? next_pem_certificate(&pem) : NULL;
    return certificate ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, certificate) : NULL;
}

/* As Proxmox, vSphere and openssl show it. */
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

GError *trust_refusal(const Trust *trust, const char *server, const char *cause,
                      const char *fingerprint)
{
    g_autoptr(GString) message = g_string_new(NULL);

    g_string_printf(message, "The certificate of %s ", server);
    if (!cause)
        g_string_append(message, "is not the one that --fingerprint names.");
    else if (trust->ca_file)
        g_string_append_printf(message, "is not trusted by %s: %s.", trust->ca_file, cause);
    else
        g_string_append_printf(message, "is not trusted: %s.", cause);

    if (fingerprint) {
        g_autofree char *shown = fingerprint_text(fingerprint);
        g_string_append_printf(
            message, " If the server's own console shows this SHA-256, use --fingerprint %s.",
            shown);
    }
    if (!trust->ca_file && !trust->fingerprint)
        g_string_append(message, " To trust the authority that signed it, use --ca-file FILE.");
    return g_error_new_literal(REASON_ERROR, REASON_UNTRUSTED, message->str);
}
