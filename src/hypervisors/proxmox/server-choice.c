/* Chooses the server and the credentials for a proxmox:// URI. */
#include "hypervisors/proxmox/server-choice.h"

static CredentialSources sources_of(const Settings *settings)
{
    static const ServerKind kind = { VARIABLES_PROXMOX_VE, VARIABLES_PM, proxmox_url_of_uri,
                                     proxmox_url_of_endpoint };
    const Credentials given = {
        .server = settings->values[GUESTIP_SETTING_PROXMOX_ENDPOINT],
        .token = settings->values[GUESTIP_SETTING_PROXMOX_TOKEN],
        .user = settings->values[GUESTIP_SETTING_PROXMOX_USER],
        .password = settings->values[GUESTIP_SETTING_PROXMOX_PASSWORD],
        .headers = settings->values[GUESTIP_SETTING_PROXMOX_HEADERS],
    };
    return (CredentialSources){ &kind, given, settings->environment };
}

char *proxmox_choose_url(const char *uri, const Settings *settings)
{
    const CredentialSources sources = sources_of(settings);
    return credentials_server_url(&sources, uri, NULL);
}

ProxmoxApi *proxmox_choose_api(const Endpoint *endpoint, GError **error)
{
    const Settings *settings = endpoint->settings;
    const CredentialSources sources = sources_of(settings);
    g_autofree char *url = credentials_server_url(&sources, endpoint->uri, error);
    Credentials chosen;

    if (!url || !credentials_choose(&sources, endpoint->uri, &chosen, error))
        return NULL;

    const ProxmoxCredentials credentials = { chosen.token, chosen.user, chosen.password,
                                             chosen.headers };
    const HttpTrust trust = {
        .ca_file = settings->values[GUESTIP_SETTING_CA_FILE],
        .fingerprint = settings->values[GUESTIP_SETTING_FINGERPRINT],
        .insecure = settings->insecure,
    };
    ProxmoxAccount *account = proxmox_account_new(url, &credentials, error);

    return account ? proxmox_api_new(endpoint->loop, account, &trust) : NULL;
}
