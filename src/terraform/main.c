/* terraform-provider-guestip is the one program behind all of guestip's Terraform providers. The
 * launcher, which is the script that Terraform starts, says in the arguments which of them to be.
 */
#include <gio/gio.h>
#include <stdio.h>

#include "loop/resources.h"
#include "terraform/plugin/describe.h"
#include "terraform/plugin/provider-module.h"
#include "terraform/protocol/server.h"
#include "terraform/protocol/service.h"
#include "terraform/providers/front/front.h"
#include "terraform/providers/front/installed-upstream.h"
#include "terraform/providers/guestip/provider.h"
#include "util/module.h"

/* GLib aborts if it cannot open the file descriptors for its main context and its signals, so the
 * program first checks that this many are free. */
#define DESCRIPTORS_TO_START 8

static const char usage[] =
    "This is a plugin, which Terraform or OpenTofu starts. `guestip terraform --help` says how\n"
    "to set that up. By hand it can only describe itself:\n"
    "\n"
    "  terraform-provider-guestip --schema NAME   print the tables of guestip, libvirt,\n"
    "                                             proxmox or front as JSON\n"
    "  terraform-provider-guestip --version\n";

static const TfProvider *load_provider(const char *name, const char *option, GError **error)
{
    g_autofree char *module_name = g_strconcat("terraform-", name, NULL);
    g_autofree char *title = g_strconcat(name, " provider", NULL);
    const TfModule *module = module_load(module_name, title, option, error);

    return module ? module->get_provider() : NULL;
}

static const TfProvider *find_provider(const char *name, GError **error)
{
    if (g_str_equal(name, "guestip"))
        return &guestip_provider;
    if (g_str_equal(name, "libvirt"))
        return load_provider("libvirt", "libvirt", error);
    if (g_str_equal(name, "proxmox") || g_str_equal(name, "telmate"))
        return load_provider("telmate", "proxmox", error);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                "there is no provider \"%s\"; there are guestip, libvirt, proxmox and telmate",
                name);
    return NULL;
}

static char *describe(const char *name, GError **error)
{
    if (g_str_equal(name, "front"))
        return front_to_json();

    const TfProvider *provider = find_provider(name, error);
    return provider ? tf_provider_to_json(provider) : NULL;
}

static bool print_schema(const char *name, GError **error)
{
    g_autofree char *json = describe(name, error);

    if (!json)
        return false;
    if (puts(json) < 0 || fflush(stdout) != 0) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "cannot write the schema");
        return false;
    }
    return true;
}

/* Serves the provider whose name the launcher has passed as the argument. Without one, the name
 * comes from that of a link to this program, such as "terraform-provider-libvirt_v0.8.3".
 *
 * The provider "proxmox" is the front if the project has installed a real Proxmox provider, and
 * otherwise our own with Telmate's schema. */
static bool serve(const char *program, const char *argument, GError **error)
{
    static const char prefix[] = "terraform-provider-";
    g_autofree char *file = g_path_get_basename(program);
    const char *own_name = g_str_has_prefix(file, prefix) ? file + strlen(prefix) : "guestip";
    g_autofree char *name = g_strdup(argument ?: own_name);
    g_autofree char *upstream_path = NULL;
    const char *fronted = NULL;

    name[strcspn(name, "_")] = '\0';
    if (g_str_equal(name, "proxmox") && !installed_upstream_find(&fronted, &upstream_path, error))
        return false;
    if (upstream_path)
        return front_run(fronted, upstream_path, error);

    const TfProvider *provider = find_provider(name, error);
    return provider && service_run(provider, error);
}

int main(int argc, char **argv)
{
    /* A launcher that stands in front of another provider passes: front NAME PATH-OF-THAT-PROVIDER
     */
    const bool is_front = argc == 4 && g_str_equal(argv[1], "front");
    g_autoptr(GError) error = NULL;
    bool succeeded = false;

    if (argc == 2 && g_str_equal(argv[1], "--version")) {
        succeeded = puts("terraform-provider-guestip " GUESTIP_VERSION) >= 0;
    } else if (argc == 2 && g_str_equal(argv[1], "--help")) {
        succeeded = fputs(usage, stdout) >= 0;
    } else if (argc == 3 && g_str_equal(argv[1], "--schema")) {
        succeeded = print_schema(argv[2], &error);
    } else if ((argc == 1 || argc == 2 || is_front) && server_is_expected()) {
        if (resources_check_descriptors(DESCRIPTORS_TO_START, &error))
            succeeded =
                is_front ? front_run(argv[2], argv[3], &error) : serve(argv[0], argv[1], &error);
        /* If a plugin fails to start, Terraform shows only the first line of its standard output.
         */
        if (error)
            printf("guestip: %s\n", error->message);
    } else {
        fputs(usage, stderr);
    }

    if (error)
        fprintf(stderr, "terraform-provider-guestip: %s\n", error->message);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
