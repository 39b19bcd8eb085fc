/* Makes our self-signed certificate, and trusts Terraform's. */
#include "terraform/protocol/tls.h"

#include <gio/gio.h>
#include <openssl/x509v3.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY, EVP_PKEY_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509, X509_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509_EXTENSION, X509_EXTENSION_free)

enum {
    BACKDATED_SECONDS = 60,
    VALID_SECONDS = 365 * 24 * 60 * 60,
};

static X509 *make_certificate(EVP_PKEY *key)
{
    g_autoptr(X509) certificate = X509_new();
    g_autoptr(X509_EXTENSION) host =
        X509V3_EXT_conf_nid(NULL, NULL, NID_subject_alt_name, "DNS:localhost");

    if (!certificate || !host)
        return NULL;

    X509_NAME *name = X509_get_subject_name(certificate);
    const bool made = X509_set_version(certificate, X509_VERSION_3) &&
                      ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) &&
                      X509_gmtime_adj(X509_getm_notBefore(certificate), -BACKDATED_SECONDS) &&
                      X509_gmtime_adj(X509_getm_notAfter(certificate), VALID_SECONDS) &&
                      X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                                                 (const unsigned char *)"localhost", -1, -1, 0) &&
                      X509_set_issuer_name(certificate, name) &&
                      X509_set_pubkey(certificate, key) && X509_add_ext(certificate, host, -1) &&
                      X509_sign(certificate, key, EVP_sha256());
    return made ? g_steal_pointer(&certificate) : NULL;
}

static bool make_identity(SSL_CTX *context)
{
    /* An RSA key would take a second to make, at each of several launches in a run. */
    g_autoptr(EVP_PKEY) key = EVP_EC_gen("P-256");
    g_autoptr(X509) certificate = key ? make_certificate(key) : NULL;

    return certificate && SSL_CTX_use_certificate(context, certificate) &&
           SSL_CTX_use_PrivateKey(context, key);
}

static bool trust_only(SSL_CTX *context, const char *pem)
{
    g_autoptr(BIO) input = BIO_new_mem_buf(pem, -1);
    g_autoptr(X509) certificate = input ? PEM_read_bio_X509(input, NULL, NULL, NULL) : NULL;

    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
    return certificate && X509_STORE_add_cert(SSL_CTX_get_cert_store(context), certificate);
}

static int choose_http2(SSL *tls, const unsigned char **chosen, unsigned char *chosen_length,
                        const unsigned char *offered, unsigned offered_length, void *unused)
{
    static const unsigned char http2[] = { 2, 'h', '2' };

    if (SSL_select_next_proto((unsigned char **)chosen, chosen_length, http2, sizeof http2, offered,
                              offered_length) != OPENSSL_NPN_NEGOTIATED)
        return SSL_TLSEXT_ERR_ALERT_FATAL;
    return SSL_TLSEXT_ERR_OK;
}

SSL_CTX *tls_context_new(const char *client_certificate, GError **error)
{
    g_autoptr(SSL_CTX) context = SSL_CTX_new(TLS_server_method());

    if (!context || !make_identity(context)) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "OpenSSL cannot make a certificate");
        return NULL;
    }
    if (!client_certificate || !trust_only(context, client_certificate)) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                    "PLUGIN_CLIENT_CERT holds no certificate, and this provider works only over "
                    "mutual TLS (is TF_DISABLE_PLUGIN_TLS set?)");
        return NULL;
    }

    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_CTX_set_alpn_select_cb(context, choose_http2, NULL);
    return g_steal_pointer(&context);
}

char *tls_context_print_certificate(SSL_CTX *context)
{
    unsigned char *der = NULL;
    const int length = i2d_X509(SSL_CTX_get0_certificate(context), &der);
    char *text = g_base64_encode(der, MAX(length, 0));

    OPENSSL_free(der);
    text[strcspn(text, "=")] = '\0';
    return text;
}
