/* Mutual TLS between Terraform and a plugin. Each side makes a certificate for the one launch:
 * Terraform passes its own in the environment, and we print ours. */
#pragma once

#include <glib.h>
#include <openssl/ssl.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SSL_CTX, SSL_CTX_free)

/* A server that accepts only the holder of that certificate, which is in PEM. */
SSL_CTX *tls_context_new(const char *client_certificate, GError **error);
/* Our certificate as the handshake line has it: DER in base64, without padding. */
char *tls_context_print_certificate(SSL_CTX *context);
