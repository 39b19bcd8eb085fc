/* Shared snapshots of a client's settings. */
#include "wait/settings.h"

#include "core/text.h"
#include "wait/uri.h"

#include <string.h>

enum {
    FINGERPRINT_DIGITS = 64
};

/* Earlier rows win. A password is read only once there is a user for it. */
static const struct {
    GuestipSetting setting;
    const char *variable;
    const char *password_variable;
} environment[] = {
    { GUESTIP_SETTING_URI, "GUESTIP_URI", NULL },
    { GUESTIP_SETTING_CA_FILE, "SSL_CERT_FILE", NULL },
    { GUESTIP_SETTING_PROXMOX_ENDPOINT, "PROXMOX_VE_ENDPOINT", NULL },
    { GUESTIP_SETTING_PROXMOX_ENDPOINT, "PM_API_URL", NULL },
    { GUESTIP_SETTING_PROXMOX_HEADERS, "PM_HTTP_HEADERS", NULL },
    { GUESTIP_SETTING_PROXMOX_USER, "PROXMOX_VE_USERNAME", "PROXMOX_VE_PASSWORD" },
    { GUESTIP_SETTING_PROXMOX_USER, "PM_USER", "PM_PASS" },
    { GUESTIP_SETTING_VSPHERE_USER, "VSPHERE_USER", "VSPHERE_PASSWORD" },
    { GUESTIP_SETTING_VSPHERE_USER, "GOVC_USERNAME", "GOVC_PASSWORD" },
};

static void wipe(char *value)
{
    if (value)
        explicit_bzero(value, strlen(value));
    g_free(value);
}

static void settings_clear(void *data)
{
    Settings *settings = data;
    for (int i = 0; i < N_SETTINGS; i++)
        wipe(settings->values[i]);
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
    return a->insecure == b->insecure && a->libvirt_events == b->libvirt_events;
}

/* Also takes the whole line that "openssl x509 -fingerprint" prints. */
static char *clean_fingerprint(const char *text, GError **error)
{
    const char *equals = strrchr(text, '=');
    g_autoptr(GString) digits = g_string_new(equals ? equals + 1 : text);
    g_string_replace(digits, ":", "", 0);

    if (digits->len != FINGERPRINT_DIGITS ||
        strspn(digits->str, "0123456789abcdefABCDEF") != FINGERPRINT_DIGITS) {
        refuse_usage(error, text, "is not a SHA-256 fingerprint: 64 hex digits, colons optional");
        return NULL;
    }
    return g_ascii_strdown(digits->str, -1);
}

/* Spaces may be part of a password, but a byte order mark or a line end is left over from the file
 * it was kept in. */
static char *clean_password(const char *text)
{
    size_t length = strlen(text);
    while (length > 0 && (text[length - 1] == '\n' || text[length - 1] == '\r'))
        length--;
    return g_strndup(text, length);
}

static char *clean_value(GuestipSetting setting, const char *value, GError **error)
{
    if (setting == GUESTIP_SETTING_PROXMOX_PASSWORD || setting == GUESTIP_SETTING_VSPHERE_PASSWORD)
        return clean_password(text_after_mark(value));

    g_autofree char *trimmed = text_trimmed(value);
    const bool is_uri =
        setting == GUESTIP_SETTING_URI || setting == GUESTIP_SETTING_PROXMOX_ENDPOINT;
    if (*trimmed && setting == GUESTIP_SETTING_FINGERPRINT)
        return clean_fingerprint(trimmed, error);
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
    if (*cleaned == '\0')
        g_clear_pointer(&cleaned, g_free);

    wipe(settings->values[setting]);
    settings->values[setting] = cleaned;
    return true;
}

static bool read_variable(Settings *settings, GuestipSetting setting, const char *variable,
                          GError **error)
{
    if (settings->values[setting] || settings_set(settings, setting, g_getenv(variable), error))
        return true;
    g_prefix_error(error, "%s: ", variable);
    return false;
}

static void read_proxmox_token(Settings *settings)
{
    /* A login that the caller set must not lose to a token that happens to be around. */
    if (settings->values[GUESTIP_SETTING_PROXMOX_USER])
        return;

    read_variable(settings, GUESTIP_SETTING_PROXMOX_TOKEN, "PROXMOX_VE_API_TOKEN", NULL);

    const char *id = g_getenv("PM_API_TOKEN_ID");
    const char *secret = g_getenv("PM_API_TOKEN_SECRET");
    if (settings->values[GUESTIP_SETTING_PROXMOX_TOKEN] || !id || *id == '\0')
        return;

    g_autofree char *clean_id = text_trimmed(id);
    char *clean_secret = text_trimmed(secret ? secret : "");
    settings->values[GUESTIP_SETTING_PROXMOX_TOKEN] =
        g_strconcat(clean_id, "=", clean_secret, NULL);
    wipe(clean_secret);
}

bool settings_read_environment(Settings *settings, GError **error)
{
    G_STATIC_ASSERT(GUESTIP_SETTING_PROXMOX_PASSWORD == GUESTIP_SETTING_PROXMOX_USER + 1 &&
                    GUESTIP_SETTING_VSPHERE_PASSWORD == GUESTIP_SETTING_VSPHERE_USER + 1);
    read_proxmox_token(settings);

    for (size_t i = 0; i < G_N_ELEMENTS(environment); i++) {
        const GuestipSetting setting = environment[i].setting;
        if (!read_variable(settings, setting, environment[i].variable, error))
            return false;
        if (environment[i].password_variable && settings->values[setting])
            read_variable(settings, setting + 1, environment[i].password_variable, NULL);
    }
    return true;
}
