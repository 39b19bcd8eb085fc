/* Where this system keeps the certificates that it trusts. */
#include "http/system-roots.h"

#include <glib.h>

void system_roots_locate(CURL *easy)
{
#if CURL_AT_LEAST_VERSION(7, 84, 0)
    static const char *const bundles[] = {
        "/etc/ssl/certs/ca-certificates.crt",                /* Debian, Alpine, Arch */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* RHEL, Fedora */
        "/etc/pki/tls/certs/ca-bundle.crt",                  /* their older name for it */
        "/etc/ssl/ca-bundle.pem",                            /* SUSE */
        "/etc/ssl/cert.pem",                                 /* Alpine's smallest images */
    };
    const char *built_in = NULL;

    curl_easy_getinfo(easy, CURLINFO_CAINFO, &built_in);
    if (!built_in || g_file_test(built_in, G_FILE_TEST_EXISTS))
        return;

    for (size_t i = 0; i < G_N_ELEMENTS(bundles); i++) {
        if (g_file_test(bundles[i], G_FILE_TEST_EXISTS)) {
            curl_easy_setopt(easy, CURLOPT_CAINFO, bundles[i]);
            return;
        }
    }
    /* A missing file would end the transfer before the server's certificate could be shown. */
    curl_easy_setopt(easy, CURLOPT_CAINFO, NULL);
#endif
}
