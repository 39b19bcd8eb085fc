/* Our own provider program, and the launcher that stands for it in a project. */
#include "cli/terraform/provider-program.h"

#include "launcher-text.h"

#include <string.h>

#define SHA256_SIZE 32
#define MAX_SCHEMA_DEPTH 64

const char launcher_text[] = LAUNCHER_TEXT;

static char *find_beside_command(void)
{
    static const char *const places[] = { ".", "src/terraform" /* in a build tree */ };

    g_autofree char *command = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(command ? command : "/");
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(folder, places[i], PROVIDER_PROGRAM, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            return g_canonicalize_filename(path, NULL);
    }
    return NULL;
}

bool provider_find(Provider *provider, GError **error)
{
    const char *chosen = g_getenv("GUESTIP_TERRAFORM_PROVIDER");
    provider->path =
        chosen && *chosen ? g_strdup(chosen) : g_find_program_in_path(PROVIDER_PROGRAM);
    provider->needs_link = !provider->path;
    if (!provider->path)
        provider->path = find_beside_command();
    if (!provider->path)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                    PROVIDER_PROGRAM " is neither on PATH nor beside guestip: install it first");
    return provider->path != NULL;
}

void provider_clear(Provider *provider)
{
    g_clear_pointer(&provider->path, g_free);
}

json_object *provider_get_schema(const Provider *provider, const char *type, GError **error)
{
    const char *argv[] = { provider->path, "--schema", type, NULL };
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                      &complaint, &status, error))
        return NULL;

    json_tokener *tokener = json_tokener_new_ex(MAX_SCHEMA_DEPTH);
    json_object *schema = status == 0 ? json_tokener_parse_ex(tokener, output, -1) : NULL;
    json_tokener_free(tokener);
    if (!schema)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "%s has no schema for %s: %s",
                    provider->path, type, g_strchomp(complaint));
    return schema;
}

char *launcher_name(const char *type)
{
    return g_strconcat("terraform-provider-", type, NULL);
}

/* The "h1" scheme hashes what sha256sum would print for the files of the package. */
char *launcher_hash(const char *type)
{
    g_autofree char *name = launcher_name(type);
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, launcher_text, -1);
    g_autofree char *listing = g_strdup_printf("%s  %s\n", sum, name);

    guint8 digest[SHA256_SIZE];
    gsize size = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)listing, -1);
    g_checksum_get_digest(checksum, digest, &size);

    g_autofree char *encoded = g_base64_encode(digest, size);
    return g_strconcat("h1:", encoded, NULL);
}
