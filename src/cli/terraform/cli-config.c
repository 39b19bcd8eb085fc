/* Checks the user's CLI configuration for settings that would bypass guestip's launchers. */
#include "cli/terraform/cli-config.h"

#include <string.h>

static void check_dev_overrides(const HclNode *installation, const Override *override,
                                Problems *problems)
{
    g_autoptr(GPtrArray) entries =
        hcl_node_members(hcl_node_member(installation, "dev_overrides"), NULL);
    for (size_t i = 0; i < entries->len; i++) {
        const HclNode *entry = entries->pdata[i];
        if (upstream_find(entry->key) == override->upstream)
            problems_refuse(problems, entry,
                            "dev_overrides would run %s without guestip: remove this",
                            override->upstream->source);
    }
}

static void check_project_mirror(const HclNode *installation, Problems *problems)
{
    g_autoptr(GPtrArray) mirrors = hcl_node_members(installation, "filesystem_mirror");
    for (size_t i = 0; i < mirrors->len; i++) {
        const char *path = hcl_node_string(mirrors->pdata[i], "path");
        if (path && !g_path_is_absolute(path) && g_str_has_suffix(path, PROJECT_MIRROR))
            return;
    }
    problems_warn(problems, installation,
                  "with this block, `init` does not look in the project's terraform.d. Put "
                  "filesystem_mirror { path = \"" PROJECT_MIRROR "\" } first in it");
}

/* A file that is missing or malformed is passed over. Terraform itself will complain of it. */
static void check_file(const char *path, const GPtrArray *overrides, Problems *problems)
{
    g_autoptr(HclNode) root = hcl_read(path, NULL, NULL);
    const HclNode *installation = hcl_node_member(root, "provider_installation");
    const UpstreamProvider *previous = NULL;
    bool needs_mirror = false;

    for (size_t i = 0; installation && i < overrides->len; i++) {
        const Override *override = overrides->pdata[i];
        if (override->upstream != previous)
            check_dev_overrides(installation, override, problems);
        needs_mirror |= !override->package->has_upstream && override->is_own;
        previous = override->upstream;
    }
    if (needs_mirror)
        check_project_mirror(installation, problems);
}

static void check_folder(const char *path, const GPtrArray *overrides, Problems *problems)
{
    g_auto(GStrv) names = path_list(path);
    for (char **name = names; *name; name++) {
        g_autofree char *file = g_build_filename(path, *name, NULL);
        if (g_str_has_suffix(*name, ".tfrc") || g_str_has_suffix(*name, ".tfrc.json") ||
            strcmp(*name, "tofurc") == 0)
            check_file(file, overrides, problems);
    }
}

void cli_config_check(const GPtrArray *overrides, Problems *problems)
{
    /* If a variable names a file, Terraform reads no other. */
    static const char *const variables[] = { "TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG" };
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *path = g_getenv(variables[i]);
        if (path && *path) {
            check_file(path, overrides, problems);
            return;
        }
    }

    g_autofree char *tofurc = g_build_filename(g_get_home_dir(), ".tofurc", NULL);
    g_autofree char *terraformrc = g_build_filename(g_get_home_dir(), ".terraformrc", NULL);
    g_autofree char *folder = g_build_filename(g_get_home_dir(), ".terraform.d", NULL);
    g_autofree char *xdg_folder = g_build_filename(g_get_user_config_dir(), "opentofu", NULL);
    check_file(tofurc, overrides, problems);
    check_file(terraformrc, overrides, problems);
    check_folder(folder, overrides, problems);
    check_folder(xdg_folder, overrides, problems);
}
