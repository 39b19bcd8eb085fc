/* Sets up a guestip client from the upstream provider's block. */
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

VmWait *hypervisor_access_new_wait(const HypervisorAccess *hypervisor, const char *vm,
                                   GuestipMode mode, uint64_t timeout_ms, GError **error)
{
    g_autoptr(VmWait) wait = vm_wait_new(mode);
    g_autoptr(GuestipError) problem = NULL;
    GuestipRequest *request = vm_wait_get_request(wait);

    if (!guestip_request_add_vm(request, hypervisor->uri, vm ?: "", &problem) ||
        (hypervisor->sources &&
         !guestip_request_add_sources(request, hypervisor->sources, &problem))) {
        propagate_guestip_error(problem, error);
        return NULL;
    }
    guestip_request_set_second_best(request, true);
    /* A time limit of 0 is no limit to the library, but no upstream provider means that by it. */
    if (mode == GUESTIP_MODE_WAIT)
        guestip_request_set_timeout(request, MAX(timeout_ms, 1));
    return g_steal_pointer(&wait);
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

const char *provider_block_string_strict(const TfValue *config, const char *argument,
                                         const char *variables)
{
    return tf_get(config, argument) ? tf_get_nonempty(config, argument)
                                    : provider_block_string(config, argument, variables);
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
