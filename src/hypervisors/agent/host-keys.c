/* Reading the public host keys of a guest's SSH server. */
#include "hypervisors/agent/host-keys.h"

#include "util/reason.h"
#include "util/text.h"

#include <string.h>

enum {
    /* OpenSSH's largest key, RSA with 16,384 bits, takes about 2,800 characters. */
    MAX_LINE_LENGTH = 8192,
    LENGTH_BYTES = 4,
    KEYS_PER_FOLDER = 3,
};

/* Terraform's SSH client is given one host key, which must be of the type that it prefers among
 * those that the server has. These files are in its order of preference, so the first key that we
 * report is that one. */
#define KEY_FILES_IN(folder) \
    { \
        folder "ssh_host_ecdsa_key.pub", folder "ssh_host_rsa_key.pub", \
            folder "ssh_host_ed25519_key.pub" \
    }

static const char *const key_files[][KEYS_PER_FOLDER] = {
    KEY_FILES_IN("/etc/ssh/"),
    KEY_FILES_IN("C:\\ProgramData\\ssh\\"),
};

static const struct {
    const char *name;
    int n_fields; /* the name included */
} key_types[] = {
    { "ecdsa-sha2-nistp256", 3 }, { "ecdsa-sha2-nistp384", 3 },
    { "ecdsa-sha2-nistp521", 3 }, { "ssh-rsa", 3 },
    { "ssh-ed25519", 2 },
};

/* A key is a series of fields, each after its length (RFC 4253, section 6.6). Returns -1 if the
 * last one is cut short, as it is in a file that is still being written. */
static int count_fields(const guchar *key, size_t size)
{
    int count = 0;

    for (; size > 0; count++) {
        uint32_t length = 0;
        if (size < LENGTH_BYTES)
            return -1;
        memcpy(&length, key, LENGTH_BYTES);
        length = GUINT32_FROM_BE(length);
        if (length == 0 || length > size - LENGTH_BYTES)
            return -1;
        key += LENGTH_BYTES + length;
        size -= LENGTH_BYTES + length;
    }
    return count;
}

static bool is_key_of_type(const guchar *key, size_t size, const char *type)
{
    const size_t length = strlen(type);

    for (size_t i = 0; i < G_N_ELEMENTS(key_types); i++) {
        if (g_str_equal(type, key_types[i].name))
            return count_fields(key, size) == key_types[i].n_fields &&
                   size > LENGTH_BYTES + length && key[LENGTH_BYTES - 1] == length &&
                   memcmp(key + LENGTH_BYTES, type, length) == 0;
    }
    return false;
}

/* Returns "TYPE BASE64" for the key on the first line of a .pub file, or NULL if that line holds
 * none. Nothing else of the text gets through, so the result is safe in a known_hosts file. */
static char *parse_key(const char *text)
{
    static const char blanks[] = " \t";

    text = text_after_mark(text);
    text += strspn(text, " \t\r\n");
    const size_t length = strcspn(text, "\r\n");
    if (length > MAX_LINE_LENGTH)
        return NULL;

    g_autofree char *line = g_strndup(text, length);
    char *rest = NULL;
    const char *type = strtok_r(line, blanks, &rest);
    const char *encoded = type ? strtok_r(NULL, blanks, &rest) : NULL;
    if (!encoded)
        return NULL;

    /* GLib's decoder skips what is not base64, so the text is compared with its own encoding. */
    gsize size = 0;
    g_autofree guchar *key = g_base64_decode(encoded, &size);
    g_autofree char *canonical = g_base64_encode(key, size);
    if (!g_str_equal(encoded, canonical) || !is_key_of_type(key, size, type))
        return NULL;
    return g_strconcat(type, " ", canonical, NULL);
}

/* Returns the keys in those files, or NULL if there are none. Sets *bad_path if one of the files
 * holds something other than a key. */
static char **read_keys(GuestFiles *files, const char *const *paths, const char **bad_path)
{
    g_auto(GStrv) keys = g_new0(char *, KEYS_PER_FOLDER + 1);
    size_t count = 0;

    for (size_t i = 0; i < KEYS_PER_FOLDER; i++) {
        const char *text = guest_file(files, paths[i]);
        char *key = text ? parse_key(text) : NULL;
        if (key)
            keys[count++] = key;
        else if (text)
            *bad_path = paths[i];
    }
    return count > 0 ? g_steal_pointer(&keys) : NULL;
}

Observation *host_keys_from_files(GuestFiles *files, GError **error)
{
    const char *bad_path = NULL;

    for (size_t folder = 0; folder < G_N_ELEMENTS(key_files); folder++) {
        char **keys = read_keys(files, key_files[folder], &bad_path);
        if (keys) {
            Observation *observation = observation_new();
            observation->host_keys = keys;
            return observation;
        }
    }

    if (bad_path)
        g_set_error(error, REASON_ERROR, REASON_NO_HOST_KEYS,
                    "%s in the guest holds no public key.", bad_path);
    else
        g_set_error(error, REASON_ERROR, REASON_NO_HOST_KEYS,
                    "The guest has no ssh_host_*_key.pub in /etc/ssh or C:\\ProgramData\\ssh. "
                    "Check that OpenSSH's server is installed there.");
    return NULL;
}
