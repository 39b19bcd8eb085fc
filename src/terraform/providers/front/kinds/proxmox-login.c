/* Reaching Proxmox as the upstream provider does. */
#include "terraform/providers/front/kinds/proxmox-login.h"

static bool refuse_trust_argument(const TfValue *value, GError **error)
{
    return site_refuse("The real provider now makes the VMs, and it has no such setting. Remove "
                       "this argument, and set the variable SSL_CERT_FILE to a copy of the "
                       "cluster's /etc/pve/pve-root-ca.pem. The provider and guestip both read it.",
                       error);
}

const TfAttribute proxmox_provider_additions[] = {
    { "ca_file", &tf_string, TF_OPTIONAL, .validate = refuse_trust_argument,
      .doc = "Refused. Set the variable `SSL_CERT_FILE` instead." },
    { "fingerprint", &tf_string, TF_OPTIONAL, .validate = refuse_trust_argument,
      .doc = "Refused. Set the variable `SSL_CERT_FILE` instead." },
    { 0 },
};

bool proxmox_login_apply(const ProxmoxLogin *login, Site *site, GError **error)
{
    if (!login->endpoint)
        return site_refuse("The provider has no address of a server.", error);
    if (login->otp && !login->token)
        return site_refuse("A one-time password serves only the provider's own login. Use an API "
                           "token instead.",
                           error);

    /* The providers' outputs list the guest's interfaces by name, which no other source knows. */
    site->sources = "agent";
    site->uri = g_strdup("proxmox://");
    site->address = g_strdup(login->endpoint);
    if (!site_set(site, GUESTIP_SETTING_PROXMOX_ENDPOINT, login->endpoint, error) ||
        !site_set_trust(site, login->insecure, error))
        return false;
    if (login->token)
        return site_set(site, GUESTIP_SETTING_PROXMOX_TOKEN, login->token, error);
    return site_set(site, GUESTIP_SETTING_PROXMOX_USER, login->user, error) &&
           site_set(site, GUESTIP_SETTING_PROXMOX_PASSWORD, login->password, error);
}
