/* Telmate/proxmox: its provider block. */
#include "terraform/providers/front/upstreams/telmate.h"

/* An argument of "" hides the variable. */
static const char *setting(const TfValue *config, const char *argument, const char *variable)
{
    return tf_get(config, argument) ? tf_get_nonempty(config, argument)
                                    : provider_block_string(config, argument, variable);
}

static bool configure(const TfValue *config, HypervisorAccess *hypervisor, GError **error)
{
    const char *token_id = setting(config, "pm_api_token_id", "PM_API_TOKEN_ID");
    const char *secret = setting(config, "pm_api_token_secret", "PM_API_TOKEN_SECRET");
    g_autofree char *token = token_id && secret ? g_strjoin("=", token_id, secret, NULL) : NULL;
    const ProxmoxLogin login = {
        .endpoint = setting(config, "pm_api_url", "PM_API_URL"),
        .token = token,
        .user = setting(config, "pm_user", "PM_USER"),
        .password = setting(config, "pm_password", "PM_PASS"),
        .otp = setting(config, "pm_otp", "PM_OTP"),
        .insecure = provider_block_bool(config, "pm_tls_insecure", "PM_TLS_INSECURE"),
    };

    if (setting(config, "pm_proxy_server", "PM_PROXY"))
        return hypervisor_access_refuse(
            "guestip does not use pm_proxy_server. Set the variable https_proxy "
            "instead.",
            error);
    return proxmox_login_apply(&login, hypervisor, error) &&
           hypervisor_access_set(hypervisor, GUESTIP_SETTING_PROXMOX_HEADERS,
                                 setting(config, "pm_http_headers", "PM_HTTP_HEADERS"), error);
}

const FrontedProvider telmate_fronted_provider = {
    .name = "telmate",
    .resources = (const FrontedResource *const[]){ &telmate_fronted_vm, NULL },
    .provider_additions = proxmox_provider_additions,
    .configure = configure,
    .version_dependent_argument = "pm_tls_insecure", /* true in 2.9, and false in 3.0.2 */
};
