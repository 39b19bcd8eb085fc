/* Mutual TLS between Terraform and a plugin. Each side makes a certificate for the one launch:
 * Terraform passes its own in the environment, and we print ours. */
#pragma once

#include <glib.h>
#include <openssl/ssl.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SSL_CTX, SSL_CTX_free)

/* Makes the context for a TLS server with a new key, which accepts only the client that holds the
 * given certificate. That certificate is in PEM. */
SSL_CTX *tls_context_new(const char *client_certificate, GError **error);
/* Gives our certificate for the handshake line, as DER in base64 without padding. The caller frees
 * it. */
char *tls_context_print_certificate(SSL_CTX *context);
