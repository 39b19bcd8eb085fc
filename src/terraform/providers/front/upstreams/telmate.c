/* Reads the provider block of Telmate/proxmox. */
#include "terraform/providers/front/upstreams/telmate.h"

static bool configure(const TfValue *config, HypervisorAccess *hypervisor, GError **error)
{
    const char *token_id =
        provider_block_string_strict(config, "pm_api_token_id", "PM_API_TOKEN_ID");
    const char *secret =
        provider_block_string_strict(config, "pm_api_token_secret", "PM_API_TOKEN_SECRET");
    g_autofree char *token = token_id && secret ? g_strjoin("=", token_id, secret, NULL) : NULL;
    const ProxmoxLogin login = {
        .endpoint = provider_block_string_strict(config, "pm_api_url", "PM_API_URL"),
        .token = token,
        .user = provider_block_string_strict(config, "pm_user", "PM_USER"),
        .password = provider_block_string_strict(config, "pm_password", "PM_PASS"),
        .otp = provider_block_string_strict(config, "pm_otp", "PM_OTP"),
        .insecure = provider_block_bool(config, "pm_tls_insecure", "PM_TLS_INSECURE"),
    };

    if (provider_block_string_strict(config, "pm_proxy_server", "PM_PROXY"))
        return hypervisor_access_refuse(
            "guestip does not use pm_proxy_server. Set the variable https_proxy "
            "instead.",
            error);
    return proxmox_login_apply(&login, hypervisor, error) &&
           hypervisor_access_set(
               hypervisor, GUESTIP_SETTING_PROXMOX_HEADERS,
               provider_block_string_strict(config, "pm_http_headers", "PM_HTTP_HEADERS"), error);
}

static const char doc[] =
    "The front serves versions 2.9 and 3. It has run with 2.9.14, and only against a simulated "
    "Proxmox. **Version 3 has never run behind it**, only a small imitation of its schema. The "
    "front takes addresses only from a VM's guest agent.\n\n"
    "It logs in with the block's API token, or else with `pm_user` and `pm_password`, and sends "
    "`pm_http_headers`. It cannot share a login that needs `pm_otp`, and does not use "
    "`pm_proxy_server`. Use an API token and the variable `https_proxy` instead.\n\n"
    "**Version 2.9 checks no certificate unless you set `pm_tls_insecure = false`.** The front "
    "follows the default of the version that you run.";

const FrontedProvider telmate_fronted_provider = {
    .name = "telmate",
    .source = "Telmate/proxmox",
    .doc = doc,
    .resources = (const FrontedResource *const[]){ &telmate_fronted_vm, NULL },
    .provider_additions = proxmox_provider_additions,
    .configure = configure,
    .version_dependent_argument = "pm_tls_insecure", /* true in 2.9, and false in 3.0.2 */
};
