/* From the provider block and the environment to a Cluster.
 *
 * The block has two families of arguments, bpg's and Telmate's. The one that gives the address
 * gives the credentials too, so that a variable meant for one server never reaches another. */
#include "terraform/providers/telmate/configure.h"

#include "guestip-autoptr.h"
#include "hypervisors/proxmox/api/property.h"
#include "terraform/providers/telmate/cluster.h"
#include "util/text.h"

#include <errno.h>
#include <string.h>

typedef struct {
    const char *argument;
    const char *variables[2];
} Origin;

typedef struct {
    Origin url, token, token_secret, ticket, user, password, insecure, headers;
} Family;

#define BPG(argument, name) \
    { \
        argument, \
        { \
            "PROXMOX_VE_" name, "PM_VE_" name \
        } \
    }

static const Family bpg_family = {
    .url = BPG("endpoint", "ENDPOINT"),
    .token = BPG("api_token", "API_TOKEN"),
    .ticket = BPG("auth_ticket", "AUTH_TICKET"),
    .user = BPG("username", "USERNAME"),
    .password = BPG("password", "PASSWORD"),
    .insecure = BPG("insecure", "INSECURE"),
};

static const Family telmate_family = {
    .url = { "pm_api_url", { "PM_API_URL" } },
    .token = { "pm_api_token_id", { "PM_API_TOKEN_ID" } },
    .token_secret = { "pm_api_token_secret", { "PM_API_TOKEN_SECRET" } },
    .user = { "pm_user", { "PM_USER" } },
    .password = { "pm_password", { "PM_PASS" } },
    .insecure = { "pm_tls_insecure", { "PM_TLS_INSECURE" } },
    .headers = { "pm_http_headers", { "PM_HTTP_HEADERS" } },
};

static const char *from_environment(const Origin *origin)
{
    for (size_t i = 0; i < G_N_ELEMENTS(origin->variables) && origin->variables[i]; i++) {
        const char *text = g_getenv(origin->variables[i]);

        if (text && *text)
            return text;
    }
    return NULL;
}

static const char *look_up(const TfValue *config, const Origin *origin)
{
    if (!origin->argument)
        return NULL;
    return tf_get_nonempty(config, origin->argument) ?: from_environment(origin);
}

/* The first of the family's arguments that is set, or NULL. */
static const char *argument_in_use(const TfValue *config, const Family *family)
{
    const Origin *origins[] = { &family->url,      &family->token,  &family->token_secret,
                                &family->ticket,   &family->user,   &family->password,
                                &family->insecure, &family->headers };

    for (size_t i = 0; i < G_N_ELEMENTS(origins); i++) {
        if (origins[i]->argument && !tf_is_empty(config, origins[i]->argument))
            return origins[i]->argument;
    }
    return NULL;
}

/* NULL, with an error, if the block mixes them. */
static const Family *choose_family(TfCall *call)
{
    const char *bpg = argument_in_use(call->config, &bpg_family);
    const char *telmate = argument_in_use(call->config, &telmate_family);

    if (bpg && telmate) {
        tf_error(call, telmate, "Mixed provider arguments",
                 "%s and %s belong to different families. Give the address and the credentials "
                 "either all with pm_ or all without.",
                 bpg, telmate);
        return NULL;
    }
    if (bpg || telmate)
        return bpg ? &bpg_family : &telmate_family;

    const bool both = from_environment(&bpg_family.url) && from_environment(&telmate_family.url);

    if (both) {
        tf_warning(call, NULL, "Two Proxmox addresses in the environment",
                   "PROXMOX_VE_ENDPOINT is used, and PM_API_URL is not. An address in the provider "
                   "block decides.");
    }
    return !both && from_environment(&telmate_family.url) ? &telmate_family : &bpg_family;
}

static bool set(TfCall *call, GuestipSetting setting, const char *value, const char *argument)
{
    const Cluster *cluster = call->provider;
    g_autoptr(GuestipError) failure = NULL;

    if (!value || guestip_client_set(cluster->client, setting, value, &failure))
        return true;
    return tf_error(call, argument, "Invalid provider argument", "%s: %s", argument,
                    guestip_error_get_message(failure));
}

/* Proxmox takes a ticket, "PVE:USER@REALM:...", in place of its user's password. */
static bool set_ticket(TfCall *call, const char *text)
{
    g_autofree char *ticket = text_trimmed(text);
    g_auto(GStrv) fields = g_strsplit(ticket, ":", 3);

    if (g_strv_length(fields) < 3 || !g_str_equal(fields[0], "PVE"))
        return tf_error(call, "auth_ticket", "Invalid provider argument", "This is no ticket.");
    return set(call, GUESTIP_SETTING_PROXMOX_USER, fields[1], "auth_ticket") &&
           set(call, GUESTIP_SETTING_PROXMOX_PASSWORD, ticket, "auth_ticket");
}

static bool set_credentials(TfCall *call, const Family *family)
{
    const char *ticket = look_up(call->config, &family->ticket);
    const char *token = look_up(call->config, &family->token);
    const char *secret = look_up(call->config, &family->token_secret);

    if (ticket)
        return set_ticket(call, ticket);
    if (token) {
        g_autofree char *id = text_trimmed(token);
        g_autofree char *trimmed_secret = secret ? text_trimmed(secret) : NULL;
        g_autofree char *whole = g_strjoin("=", id, trimmed_secret, NULL);

        return set(call, GUESTIP_SETTING_PROXMOX_TOKEN, whole, family->token.argument);
    }
    return set(call, GUESTIP_SETTING_PROXMOX_USER, look_up(call->config, &family->user),
               family->user.argument) &&
           set(call, GUESTIP_SETTING_PROXMOX_PASSWORD, look_up(call->config, &family->password),
               family->password.argument);
}

static bool set_trust(TfCall *call, const Family *family)
{
    const Cluster *cluster = call->provider;
    const TfValue *given = tf_get(call->config, family->insecure.argument);

    guestip_client_set_insecure(
        cluster->client, given ? tf_get_bool(given, NULL)
                               : proxmox_boolean(from_environment(&family->insecure), false));
    if (g_strcmp0(tf_get_string(call->config, "min_tls"), "1.3") == 0) {
        return tf_error(call, "min_tls", "TLS 1.3 cannot be demanded",
                        "It is used where the server has it, but 1.2 is accepted too. Unset "
                        "min_tls and PROXMOX_VE_MIN_TLS, or set 1.2.");
    }
    return set(call, GUESTIP_SETTING_CA_FILE, tf_get_nonempty(call->config, "ca_file"),
               "ca_file") &&
           set(call, GUESTIP_SETTING_FINGERPRINT, tf_get_nonempty(call->config, "fingerprint"),
               "fingerprint");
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

bool provider_configure(TfCall *call, GError **error)
{
    Cluster *cluster = cluster_new();

    call->provider = cluster;
    if (!tf_is_known(call->config, NULL)) {
        cluster->unusable = g_strdup("The provider block has values that are not known yet.");
        return true;
    }

    const Family *family = choose_family(call);

    if (!family)
        return false;

    const char *url = look_up(call->config, &family->url);
    g_autoptr(GuestipError) failure = NULL;

    if (!url) {
        cluster->unusable = g_strdup("The provider has no address. Set endpoint or pm_api_url in "
                                     "its block, or PROXMOX_VE_ENDPOINT or PM_API_URL.");
        return true;
    }
    cluster->client = guestip_client_new(&failure);
    if (!cluster->client)
        return tf_error(call, NULL, "Cannot start", "%s", guestip_error_get_message(failure));

    cluster->tmp_dir = g_strdup(tf_get_nonempty(call->config, "tmp_dir"));
    cluster->task_seconds = tf_get_int(call->config, "pm_timeout");
    cluster->max_turns = (unsigned)tf_get_int(call->config, "pm_parallel");
    return set(call, GUESTIP_SETTING_PROXMOX_ENDPOINT, url, family->url.argument) &&
           set(call, GUESTIP_SETTING_PROXMOX_HEADERS, look_up(call->config, &family->headers),
               family->headers.argument) &&
           set_credentials(call, family) && set_trust(call, family) && set_ids(call, cluster) &&
           open_log(call, cluster);
}
