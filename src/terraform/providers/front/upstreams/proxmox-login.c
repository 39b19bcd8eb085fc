/* Gives guestip's client the same Proxmox login that the upstream provider uses. */
#include "terraform/providers/front/upstreams/proxmox-login.h"

static bool refuse_trust_argument(const TfValue *value, GError **error)
{
    return hypervisor_access_refuse(
        "The real provider now makes the VMs, and it has no such setting. Remove this argument, "
        "and set the variable SSL_CERT_FILE to a copy of the cluster's /etc/pve/pve-root-ca.pem. "
        "The provider and guestip both read it.",
        error);
}

const TfAttribute proxmox_provider_additions[] = {
    { "ca_file", &tf_string, TF_OPTIONAL, .validate = refuse_trust_argument,
      .doc = "Refused. Set the variable `SSL_CERT_FILE` instead." },
    { "fingerprint", &tf_string, TF_OPTIONAL, .validate = refuse_trust_argument,
      .doc = "Refused. Set the variable `SSL_CERT_FILE` instead." },
    { 0 },
};

bool proxmox_login_apply(const ProxmoxLogin *login, HypervisorAccess *hypervisor, GError **error)
{
    if (!login->endpoint)
        return hypervisor_access_refuse("The provider has no address of a server.", error);
    if (login->otp && !login->token)
        return hypervisor_access_refuse(
            "A one-time password serves only the provider's own login. Use an API token instead.",
            error);

    /* The providers' outputs name the guest's interfaces, and only the agent knows those names. */
    hypervisor->sources = "agent";
    hypervisor->uri = g_strdup("proxmox://");
    hypervisor->address = g_strdup(login->endpoint);
    if (!hypervisor_access_set(hypervisor, GUESTIP_SETTING_PROXMOX_ENDPOINT, login->endpoint,
                               error) ||
        !hypervisor_access_set_trust(hypervisor, login->insecure, error))
        return false;
    if (login->token)
        return hypervisor_access_set(hypervisor, GUESTIP_SETTING_PROXMOX_TOKEN, login->token,
                                     error);
    return hypervisor_access_set(hypervisor, GUESTIP_SETTING_PROXMOX_USER, login->user, error) &&
           hypervisor_access_set(hypervisor, GUESTIP_SETTING_PROXMOX_PASSWORD, login->password,
                                 error);
}
