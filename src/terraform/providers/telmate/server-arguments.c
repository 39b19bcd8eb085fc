/* Reads the server's address, the credentials and the TLS settings. */
#include "terraform/providers/telmate/server-arguments.h"

#include "hypervisors/proxmox/api/property.h"
#include "util/pasted.h"
#include "util/text.h"

/* An argument of the provider block, and the variables that stand in for it if it is not set. */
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

/* Gives the name of the first of the family's arguments that the block sets, or NULL. */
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

/* Gives NULL, and adds an error to the call, if the block has arguments of both families. */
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

static char *null_if_empty(char *text)
{
    if (!*text)
        g_clear_pointer(&text, g_free);
    return text;
}

static char *trimmed_or_null(const char *text)
{
    return null_if_empty(text_trimmed(text ?: ""));
}

/* Proxmox takes a ticket, "PVE:USER@REALM:...", in place of its user's password. */
static bool read_ticket(TfCall *call, const char *text, ServerArguments *server)
{
    server->password = text_trimmed(text);

    g_auto(GStrv) fields = g_strsplit(server->password, ":", 3);

    if (g_strv_length(fields) < 3 || !g_str_equal(fields[0], "PVE"))
        return tf_error(call, "auth_ticket", "Invalid provider argument", "This is no ticket.");
    server->user = trimmed_or_null(fields[1]);
    return true;
}

static bool read_credentials(TfCall *call, const Family *family, ServerArguments *server)
{
    const char *ticket = look_up(call->config, &family->ticket);
    const char *token = look_up(call->config, &family->token);
    const char *secret = look_up(call->config, &family->token_secret);

    if (ticket)
        return read_ticket(call, ticket, server);
    if (token) {
        g_autofree char *id = text_trimmed(token);
        g_autofree char *trimmed_secret = secret ? text_trimmed(secret) : NULL;

        server->token = null_if_empty(g_strjoin("=", id, trimmed_secret, NULL));
        return true;
    }
    server->user = trimmed_or_null(look_up(call->config, &family->user));
    server->password =
        null_if_empty(pasted_password(look_up(call->config, &family->password) ?: ""));
    return true;
}

static bool read_trust(TfCall *call, const Family *family, ServerArguments *server)
{
    const TfValue *insecure = tf_get(call->config, family->insecure.argument);
    g_autofree char *fingerprint = trimmed_or_null(tf_get_string(call->config, "fingerprint"));
    g_autoptr(GError) error = NULL;

    server->insecure = insecure ? tf_get_bool(insecure, NULL)
                                : proxmox_boolean(from_environment(&family->insecure), false);
    server->ca_file = trimmed_or_null(tf_get_string(call->config, "ca_file"));
    server->fingerprint = fingerprint ? pasted_fingerprint(fingerprint, &error) : NULL;
    return !error || tf_error(call, "fingerprint", "Invalid provider argument", "fingerprint: %s",
                              error->message);
}

bool server_arguments_read(TfCall *call, ServerArguments *server)
{
    const Family *family = choose_family(call);

    if (!family)
        return false;
    server->endpoint = trimmed_or_null(look_up(call->config, &family->url));
    server->endpoint_argument = family->url.argument;
    server->headers = trimmed_or_null(look_up(call->config, &family->headers));
    return !server->endpoint ||
           (read_credentials(call, family, server) && read_trust(call, family, server));
}

void server_arguments_clear(ServerArguments *server)
{
    g_free(server->endpoint);
    g_free(server->token);
    g_free(server->user);
    g_free(server->password);
    g_free(server->headers);
    g_free(server->ca_file);
    g_free(server->fingerprint);
}
