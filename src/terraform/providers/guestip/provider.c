/* The guestip provider's own block, whose arguments become the settings of its client. */
#include "terraform/providers/guestip/provider.h"

bool validate_uri(const TfValue *value, GError **error)
{
    g_autoptr(GuestipRequest) request = guestip_request_new(GUESTIP_MODE_GET);
    g_autoptr(GuestipError) problem = NULL;

    return guestip_request_add_vm(request, tf_get_nonempty(value, NULL), "vm", &problem) ||
           propagate_guestip_error(problem, error);
}

#define SETTING(name) (&(const GuestipSetting){ GUESTIP_SETTING_##name })

static const TfAttribute attributes[] = {
    { "uri", &tf_string, TF_OPTIONAL, .validate = validate_uri, .data = SETTING(URI),
      .doc = "The hypervisor, for waits that name none: a libvirt URI, `proxmox://HOST[:PORT]` or "
             "`vsphere://HOST[:PORT]`. Else `GUESTIP_URI`, else libvirt's default." },
    { "proxmox_api_token", &tf_string, TF_OPTIONAL | TF_SENSITIVE, .data = SETTING(PROXMOX_TOKEN),
      .doc = "`USER@REALM!NAME=SECRET`; preferred to a password. Else `PROXMOX_VE_API_TOKEN`, or "
             "`PM_API_TOKEN_ID` and "
             "`PM_API_TOKEN_SECRET`." },
    { "proxmox_username", &tf_string, TF_OPTIONAL, .data = SETTING(PROXMOX_USER),
      .doc = "`USER@REALM`. Else `PROXMOX_VE_USERNAME` or `PM_USER`." },
    { "proxmox_password", &tf_string, TF_OPTIONAL | TF_SENSITIVE, .data = SETTING(PROXMOX_PASSWORD),
      .doc = "Else `PROXMOX_VE_PASSWORD` or `PM_PASS`." },
    { "proxmox_http_headers", &tf_string, TF_OPTIONAL | TF_SENSITIVE,
      .data = SETTING(PROXMOX_HEADERS),
      .doc = "For a proxy in front of Proxmox: `NAME,VALUE[,NAME,VALUE]...`. Else "
             "`PM_HTTP_HEADERS`." },
    { "vsphere_user", &tf_string, TF_OPTIONAL, .data = SETTING(VSPHERE_USER),
      .doc = "Else `VSPHERE_USER` or `GOVC_USERNAME`." },
    { "vsphere_password", &tf_string, TF_OPTIONAL | TF_SENSITIVE, .data = SETTING(VSPHERE_PASSWORD),
      .doc = "Else `VSPHERE_PASSWORD` or `GOVC_PASSWORD`." },
    { "ca_file", &tf_string, TF_OPTIONAL, .data = SETTING(CA_FILE), .env = "SSL_CERT_FILE",
      .doc = "A file of certificates to trust in place of the system's roots." },
    { "fingerprint", &tf_string, TF_OPTIONAL, .data = SETTING(FINGERPRINT),
      .doc = "The SHA-256 of the one certificate to trust, in hex; colons are optional." },
    { "insecure", &tf_bool, TF_OPTIONAL, .default_text = "false",
      .doc = "Accept any TLS certificate, so that whoever is on the path can read the "
             "credentials." },
    { 0 },
};

static void provider_free(void *data)
{
    WaitProvider *provider = data;

    guestip_client_free(provider->client);
    g_free(provider);
}

static bool configure(TfCall *call, GError **error)
{
    WaitProvider *provider = g_new0(WaitProvider, 1);
    g_autoptr(GuestipError) problem = NULL;

    call->provider = provider;
    provider->client = provider_client_new(error);
    if (!provider->client)
        return false;

    for (const TfAttribute *row = attributes; row->name; row++) {
        const GuestipSetting *setting = row->data;
        const char *text = tf_get_nonempty(call->config, row->name);

        if (tf_is_unknown(call->config, row->name))
            provider->unknown_argument = row->name;
        if (text && !guestip_client_set(provider->client, *setting, text, &problem)) {
            propagate_guestip_error(problem, error);
            return tf_set_error_path(call, row->name);
        }
    }
    guestip_client_set_insecure(provider->client, tf_get_bool(call->config, "insecure"));
    return guestip_client_read_environment(provider->client, &problem) ||
           propagate_guestip_error(problem, error);
}

const TfProvider guestip_provider = {
    .name = "guestip",
    .doc = "Waits for the address of a VM that another provider has made. Every argument is "
           "optional; an empty string counts as not set.",
    .attributes = attributes,
    .resources = (const TfResource *const[]){ &wait_resource, NULL },
    .data_sources = (const TfResource *const[]){ &wait_data_source, NULL },
    .functions = (const TfFunction *const[]){ &pick_function, &filter_function, NULL },
    .configure = configure,
    .free = provider_free,
};
