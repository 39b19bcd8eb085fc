/* Runs `init` in the current folder, where the providers are not installed yet. */
#include "cli/terraform/init.h"

#include "cli/print.h"
#include "cli/terraform/project.h"
#include "cli/terraform/terragrunt.h"

#include <stdio.h>
#include <unistd.h>

/* Whether the project's providers come from that registry, going by the lock file or, if that
 * names none, by what is installed. */
static bool has_used(const char *registry)
{
    g_auto(Problems) ignored = { 0 };
    g_autoptr(LockFile) lock = lock_file_load(LOCK_FILE, &ignored);
    g_auto(GStrv) addresses = lock_file_addresses(lock);
    for (char **address = addresses; *address; address++) {
        if (g_str_has_prefix(*address, registry))
            return true;
    }

    g_autofree char *folder = g_build_filename(project_data_folder(), "providers", registry, NULL);
    return !*addresses && path_exists(folder);
}

/* OpenTofu and Terraform each lock providers under their own registry, so running the wrong one
 * would rewrite the lock file. */
static const char *choose_program(void)
{
    g_autofree char *folder = g_get_current_dir();
    if (terragrunt_is_unit(folder))
        return "terragrunt";
    if (has_used("registry.opentofu.org/"))
        return "tofu";
    if (has_used("registry.terraform.io/"))
        return "terraform";

    g_autofree char *tofu = g_find_program_in_path("tofu");
    return tofu ? "tofu" : "terraform";
}

static bool user_agrees(const char *program)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO))
        return false;

    g_autofree char *question =
        g_strdup_printf("The providers are not installed. Run `%s init` now? [y/N] ", program);
    print_stderr(question);

    char answer[16];
    if (!fgets(answer, sizeof answer, stdin))
        return false;
    g_strstrip(answer);
    return g_ascii_strcasecmp(answer, "y") == 0 || g_ascii_strcasecmp(answer, "yes") == 0;
}

bool init_offer(bool is_allowed)
{
    const char *program = choose_program();
    if (!is_allowed && !user_agrees(program)) {
        print_message("the providers are not installed as the lock file names them: run "
                      "`%s init` first, or add --init",
                      program);
        return false;
    }

    const char *argv[] = { program, "init", NULL };
    g_autoptr(GError) error = NULL;
    int status = 0;
    if (g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN,
                     NULL, NULL, NULL, NULL, &status, &error) &&
        g_spawn_check_wait_status(status, &error))
        return true;
    print_message("`%s init` failed: %s", program, error->message);
    return false;
}
