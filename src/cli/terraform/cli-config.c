/* The user's own settings for tofu and terraform, where they bear on a project's mirror. */
#include "cli/terraform/cli-config.h"

#include <string.h>

static bool is_set(const char *text)
{
    return text && *text;
}

static void refuse_cache(Problems *problems, const Node *where, const char *setting)
{
    problems_refuse(problems, where,
                    "%s is set. `init` would put our launcher in that cache under the other "
                    "provider's name, and break your other projects. Work on this one without it",
                    setting);
}

static void check_installation(const Node *installation, const Project *project, Problems *problems)
{
    g_autoptr(GPtrArray) overrides = node_members(node_member(installation, "dev_overrides"), NULL);
    for (size_t i = 0; i < overrides->len; i++) {
        const Node *override = overrides->pdata[i];
        const UpstreamProvider *peer = upstream_find(override->key);
        if (peer && project->demands[peer - peers].declaration)
            problems_refuse(problems, override, "dev_overrides would keep %s running: remove this",
                            peer->source);
    }

    g_autoptr(GPtrArray) mirrors = node_members(installation, "filesystem_mirror");
    for (size_t i = 0; i < mirrors->len; i++) {
        const char *path = node_string(mirrors->pdata[i], "path");
        if (path && !g_path_is_absolute(path) && g_str_has_suffix(path, "terraform.d/plugins"))
            return;
    }
    problems_warn(installation,
                  "with this block, `init` does not look in the project's terraform.d. Put "
                  "filesystem_mirror { path = \"terraform.d/plugins\" } first in it");
}

static void check_file(const char *path, const Project *project, Problems *problems)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;

    g_autoptr(Node) root = problems_read(problems, path, NULL);
    const Node *cache = node_member(root, "plugin_cache_dir");
    if (cache && g_strcmp0(cache->text, "") != 0)
        refuse_cache(problems, cache, cache->key);

    const Node *installation = node_member(root, "provider_installation");
    if (installation)
        check_installation(installation, project, problems);
}

static void check_folder(const char *path, const Project *project, Problems *problems)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        if (g_str_has_suffix(name, ".tfrc") || g_str_has_suffix(name, ".tfrc.json") ||
            strcmp(name, "tofurc") == 0)
            check_file(file, project, problems);
    }
}

void settings_check(const Project *project, Problems *problems)
{
    if (is_set(g_getenv("TF_PLUGIN_CACHE_DIR")))
        refuse_cache(problems, NULL, "TF_PLUGIN_CACHE_DIR");

    /* A file that is named replaces all the others. */
    static const char *const variables[] = { "TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG" };
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        if (is_set(g_getenv(variables[i]))) {
            check_file(g_getenv(variables[i]), project, problems);
            return;
        }
    }

    g_autofree char *tofurc = g_build_filename(g_get_home_dir(), ".tofurc", NULL);
    g_autofree char *terraformrc = g_build_filename(g_get_home_dir(), ".terraformrc", NULL);
    g_autofree char *folder = g_build_filename(g_get_home_dir(), ".terraform.d", NULL);
    g_autofree char *xdg_folder = g_build_filename(g_get_user_config_dir(), "opentofu", NULL);
    check_file(tofurc, project, problems);
    check_file(terraformrc, project, problems);
    check_folder(folder, project, problems);
    check_folder(xdg_folder, project, problems);
}
