/* Turns the provider block into a Cluster. */
#include "terraform/providers/telmate/configure.h"

#include "guestip-autoptr.h"
#include "terraform/providers/telmate/cluster.h"
#include "terraform/providers/telmate/server-arguments.h"

#include <errno.h>
#include <string.h>

/* Passes a setting to the library's client, which also checks its form. */
static bool set(TfCall *call, GuestipSetting setting, const char *value, const char *argument)
{
    const Cluster *cluster = call->provider;
    g_autoptr(GuestipError) failure = NULL;

    if (!value || guestip_client_set(cluster->client, setting, value, &failure))
        return true;
    return tf_error(call, argument, "Invalid provider argument", "%s: %s", argument,
                    guestip_error_get_message(failure));
}

static bool open_client(TfCall *call, Cluster *cluster, const ServerArguments *server)
{
    g_autoptr(GuestipError) failure = NULL;

    cluster->client = guestip_client_new(&failure);
    if (!cluster->client)
        return tf_error(call, NULL, "Cannot start", "%s", guestip_error_get_message(failure));

    guestip_client_set_insecure(cluster->client, server->insecure);
    return set(call, GUESTIP_SETTING_PROXMOX_ENDPOINT, server->endpoint,
               server->endpoint_argument) &&
           set(call, GUESTIP_SETTING_PROXMOX_HEADERS, server->headers, "pm_http_headers") &&
           set(call, GUESTIP_SETTING_PROXMOX_TOKEN, server->token, "api_token") &&
           set(call, GUESTIP_SETTING_PROXMOX_USER, server->user, "username") &&
           set(call, GUESTIP_SETTING_PROXMOX_PASSWORD, server->password, "password") &&
           set(call, GUESTIP_SETTING_CA_FILE, server->ca_file, "ca_file") &&
           set(call, GUESTIP_SETTING_FINGERPRINT, server->fingerprint, "fingerprint");
}

/* A bad address or missing credentials are reported only to a resource that needs the server, so
 * that a project which has no such resource yet can still be planned. */
static void open_api(Cluster *cluster, const ServerArguments *server)
{
    const ProxmoxCredentials credentials = { server->token, server->user, server->password,
                                             server->headers };
    const HttpTrust trust = { server->ca_file, server->fingerprint, server->insecure };
    g_autoptr(GError) error = NULL;
    g_autofree char *url = proxmox_url_of_endpoint(server->endpoint, &error);
    ProxmoxAccount *account = url ? proxmox_account_new(url, &credentials, &error) : NULL;

    cluster->api = account ? api_thread_new(account, &trust, &error) : NULL;
    if (!cluster->api)
        cluster->unusable = g_strdup(error->message);
}

static bool check_min_tls(TfCall *call)
{
    return g_strcmp0(tf_get_string(call->config, "min_tls"), "1.3") != 0 ||
           tf_error(call, "min_tls", "TLS 1.3 cannot be demanded",
                    "It is used where the server has it, but 1.2 is accepted too. Unset "
                    "min_tls and PROXMOX_VE_MIN_TLS, or set 1.2.");
}

static bool set_ids(TfCall *call, Cluster *cluster)
{
    if (!tf_get_bool(call->config, "random_vm_ids"))
        return true;
    cluster->random_id_first = (int32_t)tf_get_int(call->config, "random_vm_id_start");
    cluster->random_id_last = (int32_t)tf_get_int(call->config, "random_vm_id_end");
    return cluster->random_id_first <= cluster->random_id_last ||
           tf_error(call, "random_vm_id_end", "Invalid provider argument",
                    "random_vm_id_end is below random_vm_id_start.");
}

static bool open_log(TfCall *call, Cluster *cluster)
{
    static const char *const quiet_levels[] = { "warn", "error", "fatal", "panic", "off", NULL };
    const char *path = tf_get_nonempty(call->config, "pm_log_file");
    const char *level = tf_get_string(call->config, "pm_log_levels._default") ?: "";

    cluster->debug = tf_get_bool(call->config, "pm_debug");
    if (!tf_get_bool(call->config, "pm_log_enable") || !path ||
        g_strv_contains(quiet_levels, level))
        return true;
    cluster->log = fopen(path, "ae");
    return cluster->log ||
           tf_error(call, "pm_log_file", "Cannot open the log", "%s: %s.", path, g_strerror(errno));
}

bool telmate_provider_configure(TfCall *call, GError **error)
{
    Cluster *cluster = cluster_new();

    call->provider = cluster;
    if (!tf_is_known(call->config, NULL)) {
        cluster->unusable = g_strdup("The provider block has values that are not known yet.");
        return true;
    }

    g_auto(ServerArguments) server = { 0 };

    if (!server_arguments_read(call, &server))
        return false;
    if (!server.endpoint) {
        cluster->unusable = g_strdup("The provider has no address. Set endpoint or pm_api_url in "
                                     "its block, or PROXMOX_VE_ENDPOINT or PM_API_URL.");
        return true;
    }

    cluster->tmp_dir = g_strdup(tf_get_nonempty(call->config, "tmp_dir"));
    cluster->task_seconds = tf_get_int(call->config, "pm_timeout");
    cluster->max_changes = (unsigned)tf_get_int(call->config, "pm_parallel");
    if (!open_client(call, cluster, &server) || !check_min_tls(call) || !set_ids(call, cluster) ||
        !open_log(call, cluster))
        return false;
    open_api(cluster, &server);
    return true;
}
