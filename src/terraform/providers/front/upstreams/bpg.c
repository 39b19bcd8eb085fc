/* Reads the provider block of bpg/proxmox, and the settings that its VMs and containers share. */
#include "terraform/providers/front/upstreams/bpg.h"

#define VARIABLES(name) "PROXMOX_VE_" name ",PM_VE_" name

bool bpg_asks_for(const TfValue *state, size_t nic, const char *family)
{
    const TfValue *settings = tf_get(tf_item(state, "initialization.0.ip_config", nic), family);
    const char *address = tf_get_nonempty(settings, "0.address");

    return address && !g_str_equal(address, "manual");
}

bool bpg_add_families(const TfValue *wait_for_ip, VmWait *wait, bool *needed, GError **error)
{
    const bool ipv4 = tf_get_bool(wait_for_ip, "ipv4");
    const bool ipv6 = tf_get_bool(wait_for_ip, "ipv6");

    *needed = *needed || ipv4 || ipv6;
    return (!ipv4 || conditions_add_family(wait, "any", GUESTIP_FAMILY_IPV4, error)) &&
           (!ipv6 || conditions_add_family(wait, "any", GUESTIP_FAMILY_IPV6, error));
}

/* bpg drops the path from its endpoint. */
static char *read_endpoint(const TfValue *config)
{
    const char *text = provider_block_string(config, "endpoint", VARIABLES("ENDPOINT"));
    g_autoptr(GUri) uri = text ? g_uri_parse(text, G_URI_FLAGS_PARSE_RELAXED, NULL) : NULL;

    if (!uri)
        return g_strdup(text);
    return g_uri_join(G_URI_FLAGS_NONE, g_uri_get_scheme(uri), NULL, g_uri_get_host(uri),
                      g_uri_get_port(uri), "", NULL, NULL);
}

static bool is_insecure(const TfValue *config)
{
    const char *variable = provider_block_string(NULL, "insecure", VARIABLES("INSECURE")) ?: "";

    return tf_get_bool(config, "insecure") || g_str_equal(variable, "true") ||
           g_str_equal(variable, "1");
}

static bool configure(const TfValue *config, HypervisorAccess *hypervisor, GError **error)
{
    g_autofree char *endpoint = read_endpoint(config);
    const char *ticket = provider_block_string(config, "auth_ticket", VARIABLES("AUTH_TICKET"));
    g_auto(GStrv) ticket_fields = g_strsplit(ticket ?: "", ":", 3);
    ProxmoxLogin login = {
        .endpoint = endpoint,
        .token = provider_block_string_strict(config, "api_token", VARIABLES("API_TOKEN")),
        .user = provider_block_string_strict(config, "username", VARIABLES("USERNAME")),
        .password = provider_block_string_strict(config, "password", VARIABLES("PASSWORD")),
        .otp = provider_block_string(config, "otp", VARIABLES("OTP")),
        .insecure = is_insecure(config),
    };

    /* Proxmox takes a ticket, "PVE:USER@REALM:...", in place of its user's password. */
    if (g_strv_length(ticket_fields) == 3 &&
        provider_block_string(config, "csrf_prevention_token",
                              VARIABLES("CSRF_PREVENTION_TOKEN"))) {
        login.user = ticket_fields[1];
        login.password = ticket;
        login.otp = NULL;
    }
    return proxmox_login_apply(&login, hypervisor, error);
}

static const char doc[] =
    "The front has run with version 0.111.1, and only against a simulated Proxmox. It takes "
    "addresses only from a VM's guest agent, or from a container's node.\n\n"
    "It logs in with the block's `api_token`, or else with its `auth_ticket`, or else with its "
    "`username` and `password`. It cannot share a login that needs `otp`, so use an API token "
    "there. It accepts TLS 1.2 whatever `min_tls` says.";

const FrontedProvider bpg_fronted_provider = {
    .name = "bpg",
    .source = "bpg/proxmox",
    .doc = doc,
    .resources = (const FrontedResource *const[]){ &bpg_fronted_vm, &bpg_fronted_container, NULL },
    .provider_additions = proxmox_provider_additions,
    .configure = configure,
};
