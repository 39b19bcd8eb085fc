/* Making and changing a client's Settings. */
#include "engine/settings.h"

#include "engine/uri-scheme.h"
#include "util/pasted.h"
#include "util/text.h"

#include <string.h>

enum {
    NO_SETTING = -1,
};

typedef struct {
    const char *name;
    VariableFamily family;
    size_t offset; /* in Credentials */
    int setting;   /* the GuestipSetting that it stands in for, or NO_SETTING */
} Variable;

#define KEPT_IN(member) offsetof(Credentials, member)

/* Every member of Settings.environment that can be set has a row. */
static const Variable variables[] = {
    { "PROXMOX_VE_ENDPOINT", VARIABLES_PROXMOX_VE, KEPT_IN(server), NO_SETTING },
    { "PROXMOX_VE_API_TOKEN", VARIABLES_PROXMOX_VE, KEPT_IN(token), GUESTIP_SETTING_PROXMOX_TOKEN },
    { "PROXMOX_VE_USERNAME", VARIABLES_PROXMOX_VE, KEPT_IN(user), GUESTIP_SETTING_PROXMOX_USER },
    { "PROXMOX_VE_PASSWORD", VARIABLES_PROXMOX_VE, KEPT_IN(password),
      GUESTIP_SETTING_PROXMOX_PASSWORD },
    { "PM_API_URL", VARIABLES_PM, KEPT_IN(server), NO_SETTING },
    { "PM_API_TOKEN_ID", VARIABLES_PM, KEPT_IN(token), GUESTIP_SETTING_PROXMOX_TOKEN },
    { "PM_USER", VARIABLES_PM, KEPT_IN(user), GUESTIP_SETTING_PROXMOX_USER },
    { "PM_PASS", VARIABLES_PM, KEPT_IN(password), GUESTIP_SETTING_PROXMOX_PASSWORD },
    { "PM_HTTP_HEADERS", VARIABLES_PM, KEPT_IN(headers), GUESTIP_SETTING_PROXMOX_HEADERS },
    { "VSPHERE_SERVER", VARIABLES_VSPHERE, KEPT_IN(server), NO_SETTING },
    { "VSPHERE_USER", VARIABLES_VSPHERE, KEPT_IN(user), GUESTIP_SETTING_VSPHERE_USER },
    { "VSPHERE_PASSWORD", VARIABLES_VSPHERE, KEPT_IN(password), GUESTIP_SETTING_VSPHERE_PASSWORD },
    { "GOVC_URL", VARIABLES_GOVC, KEPT_IN(server), NO_SETTING },
    { "GOVC_USERNAME", VARIABLES_GOVC, KEPT_IN(user), GUESTIP_SETTING_VSPHERE_USER },
    { "GOVC_PASSWORD", VARIABLES_GOVC, KEPT_IN(password), GUESTIP_SETTING_VSPHERE_PASSWORD },
};

static char **place_of(const Settings *settings, const Variable *variable)
{
    return G_STRUCT_MEMBER_P(&settings->environment[variable->family], variable->offset);
}

static void wipe(char *value)
{
    if (value)
        explicit_bzero(value, strlen(value));
    g_free(value);
}

/* Replaces the value at place, and takes over the new one. An empty value counts as unset. */
static void replace_value(char **place, char *value)
{
    wipe(*place);
    *place = value;
    if (value && *value == '\0')
        g_clear_pointer(place, g_free);
}

static void settings_clear(void *data)
{
    Settings *settings = data;
    for (int i = 0; i < N_SETTINGS; i++)
        wipe(settings->values[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        wipe(*place_of(settings, &variables[i]));
}

Settings *settings_new(void)
{
    return g_atomic_rc_box_new0(Settings);
}

Settings *settings_copy(const Settings *settings)
{
    Settings *copy = settings_new();

    *copy = *settings;
    for (int i = 0; i < N_SETTINGS; i++)
        copy->values[i] = g_strdup(settings->values[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        *place_of(copy, &variables[i]) = g_strdup(*place_of(settings, &variables[i]));
    return copy;
}

Settings *settings_ref(Settings *settings)
{
    return g_atomic_rc_box_acquire(settings);
}

void settings_unref(Settings *settings)
{
    g_atomic_rc_box_release_full(settings, settings_clear);
}

bool settings_equal(const Settings *a, const Settings *b)
{
    for (int i = 0; i < N_SETTINGS; i++) {
        if (g_strcmp0(a->values[i], b->values[i]) != 0)
            return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        if (g_strcmp0(*place_of(a, &variables[i]), *place_of(b, &variables[i])) != 0)
            return false;
    }
    return a->insecure == b->insecure && a->libvirt_events == b->libvirt_events;
}

static char *clean_value(GuestipSetting setting, const char *value, GError **error)
{
    if (setting == GUESTIP_SETTING_PROXMOX_PASSWORD || setting == GUESTIP_SETTING_VSPHERE_PASSWORD)
        return pasted_password(value);

    g_autofree char *trimmed = text_trimmed(value);
    const bool is_uri =
        setting == GUESTIP_SETTING_URI || setting == GUESTIP_SETTING_PROXMOX_ENDPOINT;
    if (*trimmed && setting == GUESTIP_SETTING_FINGERPRINT)
        return pasted_fingerprint(trimmed, error);
    if (*trimmed && is_uri && !uri_check(trimmed, error))
        return NULL;
    return g_steal_pointer(&trimmed);
}

bool settings_set(Settings *settings, GuestipSetting setting, const char *value, GError **error)
{
    if ((unsigned)setting >= N_SETTINGS) {
        g_set_error(error, USAGE_ERROR, 0, "this version of guestip has no setting %u", setting);
        return false;
    }

    char *cleaned = clean_value(setting, value ? value : "", error);
    if (!cleaned)
        return false;
    replace_value(&settings->values[setting], cleaned);

    /* Unsetting must also undo what the environment gave. A family's server stays, since it is
     * what keeps that family's secrets from other servers. */
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        if (variables[i].setting == (int)setting && !settings->values[setting])
            replace_value(place_of(settings, &variables[i]), NULL);
    }
    return true;
}

/* The environment */

static bool read_if_unset(Settings *settings, GuestipSetting setting, const char *variable,
                          GError **error)
{
    if (settings->values[setting] || settings_set(settings, setting, g_getenv(variable), error))
        return true;
    g_prefix_error(error, "%s: ", variable);
    return false;
}

static void read_variable(Settings *settings, const Variable *variable)
{
    const char *text = g_getenv(variable->name);
    const bool is_password = variable->offset == KEPT_IN(password);
    char *value = NULL;

    if (text)
        value = is_password ? pasted_password(text) : text_trimmed(text);
    replace_value(place_of(settings, variable), value);
}

/* PM_* gives a token's id and secret in two variables, which are joined here as ID=SECRET. */
static void add_token_secret(Credentials *family, const char *text)
{
    if (!family->token)
        return;

    char *secret = text_trimmed(text ? text : "");
    replace_value(&family->token, g_strconcat(family->token, "=", secret, NULL));
    wipe(secret);
}

static void unescape_if_unset(char **place, const char *start, const char *end)
{
    if (!*place)
        replace_value(place, g_uri_unescape_segment(start, end, NULL));
}

/* GOVC_URL is [https://][USER[:PASSWORD]@]HOST[/PATH]. Its login is used where GOVC_USERNAME or
 * GOVC_PASSWORD is not set. A password with an unescaped '/', '?' or '#' stays in the address,
 * which the back end then refuses. */
static void take_login_out_of_url(Credentials *family)
{
    const char *url = family->server;
    const char *at = url ? strrchr(url, '@') : NULL;
    if (!at)
        return;

    const char *separator = g_strstr_len(url, at - url, "://");
    const char *login = separator ? separator + strlen("://") : url;
    if (login + strcspn(login, "/?#") < at)
        return;

    const char *colon = memchr(login, ':', at - login);
    unescape_if_unset(&family->user, login, colon ? colon : at);
    if (colon)
        unescape_if_unset(&family->password, colon + 1, at);

    char *without_login = g_strdup_printf("%.*s%s", (int)(login - url), url, at + 1);
    wipe(family->server);
    family->server = without_login;
}

bool settings_read_environment(Settings *settings, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        read_variable(settings, &variables[i]);
    add_token_secret(&settings->environment[VARIABLES_PM], g_getenv("PM_API_TOKEN_SECRET"));
    take_login_out_of_url(&settings->environment[VARIABLES_GOVC]);

    return read_if_unset(settings, GUESTIP_SETTING_URI, "GUESTIP_URI", error) &&
           read_if_unset(settings, GUESTIP_SETTING_CA_FILE, "SSL_CERT_FILE", error);
}
