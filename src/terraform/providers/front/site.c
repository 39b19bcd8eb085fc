/* From a provider's block to a client. */
#include "terraform/providers/front/site.h"

Site *site_new(SiteConfigureFunc configure, const TfValue *config)
{
    Site *site = g_new0(Site, 1);
    g_autoptr(GError) error = NULL;

    site->client = provider_client_new(&error);
    if (!site->client || !configure(config, site, &error))
        site->why_no_access = g_strdup(error->message);
    return site;
}

void site_free(Site *site)
{
    guestip_client_free(site->client);
    g_free(site->uri);
    g_free(site->address);
    g_free(site->why_no_access);
    g_free(site);
}

const char *site_setting(const TfValue *config, const char *argument, const char *variables)
{
    const char *value = tf_get_nonempty(config, argument);
    g_auto(GStrv) names = g_strsplit(variables, ",", -1);

    for (char **name = names; *name && !(value && *value); name++)
        value = g_getenv(*name);
    return value && *value ? value : NULL;
}

bool site_flag(const TfValue *config, const char *argument, const char *variable)
{
    static const char *const truths[] = { "1", "t", "T", "true", "True", "TRUE", NULL };

    if (tf_get(config, argument))
        return tf_get_bool(config, argument);
    return g_strv_contains(truths, g_getenv(variable) ?: "");
}

bool site_set(Site *site, GuestipSetting setting, const char *value, GError **error)
{
    g_autoptr(GuestipError) problem = NULL;

    return !value || guestip_client_set(site->client, setting, value, &problem) ||
           propagate_guestip_error(problem, error);
}

bool site_set_trust(Site *site, bool insecure, GError **error)
{
    const char *ca_file = g_getenv("SSL_CERT_FILE");

    guestip_client_set_insecure(site->client, insecure);
    return insecure || !ca_file || !*ca_file ||
           site_set(site, GUESTIP_SETTING_CA_FILE, ca_file, error);
}

bool site_refuse(const char *why, GError **error)
{
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, why);
    return false;
}
