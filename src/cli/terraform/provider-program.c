/* Finds terraform-provider-guestip, and asks it for schemas. */
#include "cli/terraform/provider-program.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

/* Returns the real path of this command. In the portable archive, the dynamic loader runs the
 * command, and /proc/self/exe names that loader, so AT_EXECFN comes first. It is of no use if it
 * is relative, since --chdir may have changed the current folder. */
static char *find_command(void)
{
    const char *started = (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)

    return realpath(g_path_is_absolute(started) ? started : "/proc/self/exe", NULL);
}

static char *find_beside_command(void)
{
    /* In the archive the command lies in libexec, and the provider is started from bin. */
    static const char *const places[] = { ".", "../bin" };

    g_autofree char *command = find_command();
    g_autofree char *folder = g_path_get_dirname(command ? command : "/");
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(folder, places[i], PROVIDER_PROGRAM, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            return g_canonicalize_filename(path, NULL);
    }
    return NULL;
}

bool provider_program_find(ProviderProgram *program, GError **error)
{
    const char *chosen = g_getenv("GUESTIP_TERRAFORM_PROVIDER");
    program->path = chosen && *chosen ? g_strdup(chosen) : g_find_program_in_path(PROVIDER_PROGRAM);
    program->needs_link = !program->path;
    if (!program->path)
        program->path = find_beside_command();
    if (!program->path)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                    PROVIDER_PROGRAM " is neither on PATH nor beside guestip: install it first");
    return program->path != NULL;
}

void provider_program_clear(ProviderProgram *program)
{
    g_clear_pointer(&program->path, g_free);
}

json_object *provider_program_get_schema(const ProviderProgram *program, const char *type,
                                         GError **error)
{
    const char *argv[] = { program->path, "--schema", type, NULL };
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                      &complaint, &status, error))
        return NULL;

    json_object *schema = status == 0 ? json_read(output, strlen(output), NULL) : NULL;
    if (!schema)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "%s has no schema for %s: %s",
                    program->path, type, g_strchomp(complaint));
    return schema;
}
