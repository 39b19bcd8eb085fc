/* From a provider's block to a client. */
#include "terraform/providers/front/hypervisor-access.h"

HypervisorAccess *hypervisor_access_new(HypervisorAccessConfigureFunc configure,
                                        const TfValue *config)
{
    HypervisorAccess *hypervisor = g_new0(HypervisorAccess, 1);
    g_autoptr(GError) error = NULL;

    hypervisor->client = provider_client_new(&error);
    if (!hypervisor->client || !configure(config, hypervisor, &error))
        hypervisor->why_no_access = g_strdup(error->message);
    return hypervisor;
}

void hypervisor_access_free(HypervisorAccess *hypervisor)
{
    guestip_client_free(hypervisor->client);
    g_free(hypervisor->uri);
    g_free(hypervisor->address);
    g_free(hypervisor->why_no_access);
    g_free(hypervisor);
}

const char *provider_block_string(const TfValue *config, const char *argument,
                                  const char *variables)
{
    const char *value = tf_get_nonempty(config, argument);
    g_auto(GStrv) names = g_strsplit(variables, ",", -1);

    for (char **name = names; *name && !(value && *value); name++)
        value = g_getenv(*name);
    return value && *value ? value : NULL;
}

bool provider_block_bool(const TfValue *config, const char *argument, const char *variable)
{
    static const char *const truths[] = { "1", "t", "T", "true", "True", "TRUE", NULL };

    if (tf_get(config, argument))
        return tf_get_bool(config, argument);
    return g_strv_contains(truths, g_getenv(variable) ?: "");
}

bool hypervisor_access_set(HypervisorAccess *hypervisor, GuestipSetting setting, const char *value,
                           GError **error)
{
    g_autoptr(GuestipError) problem = NULL;

    return !value || guestip_client_set(hypervisor->client, setting, value, &problem) ||
           propagate_guestip_error(problem, error);
}

bool hypervisor_access_set_trust(HypervisorAccess *hypervisor, bool insecure, GError **error)
{
    const char *ca_file = g_getenv("SSL_CERT_FILE");

    guestip_client_set_insecure(hypervisor->client, insecure);
    return insecure || !ca_file || !*ca_file ||
           hypervisor_access_set(hypervisor, GUESTIP_SETTING_CA_FILE, ca_file, error);
}

bool hypervisor_access_refuse(const char *why, GError **error)
{
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, why);
    return false;
}
