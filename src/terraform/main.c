/* terraform-provider-guestip: the program behind all of guestip's providers. */
#include <dlfcn.h>
#include <errno.h>
#include <gio/gio.h>
#include <stdio.h>
#include <sys/auxv.h>

#include "hypervisors/libvirt/connect/install-advice.h"
#include "loop/resources.h"
#include "terraform/plugin/describe.h"
#include "terraform/plugin/provider-module.h"
#include "terraform/protocol/server.h"
#include "terraform/protocol/service.h"
#include "terraform/providers/front/front.h"
#include "terraform/providers/front/installed-peer.h"
#include "terraform/providers/guestip/provider.h"

/* GLib aborts if it cannot get those for its main context and its signals. */
#define DESCRIPTORS_TO_START 8

static const char usage[] =
    "This is a plugin, which Terraform or OpenTofu starts. `guestip terraform --help` says how\n"
    "to set that up. By hand it can only describe itself:\n"
    "\n"
    "  terraform-provider-guestip --schema guestip|libvirt|proxmox   print a provider's tables\n"
    "  terraform-provider-guestip --version\n";

/* Modules lie relative to the program: in the build tree, or where they are installed. */
static char *find_module(const char *name, GError **error)
{
    /* In the archive a loader runs this program, and /proc/self/exe names that loader. */
    const char *started = (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
    g_autofree char *program = realpath(started, NULL);

    if (!program) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "cannot find %s: %s", started,
                    g_strerror(errno));
        return NULL;
    }

    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *built = g_strdup_printf("%s/providers/%s/terraform-%s.so", folder, name, name);
    if (g_file_test(built, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&built);
    return g_strdup_printf("%s/" MODULES_FROM_PROGRAM "/terraform-%s.so", folder, name);
}

static const TfProvider *load_module(const char *name, GError **error)
{
    g_autofree char *path = find_module(name, error);

    if (!path)
        return NULL;

    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const TfModule *module = library ? dlsym(library, TF_MODULE_SYMBOL) : NULL;
    if (!module) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                    "the %s provider is not installed, or lacks a library: %s%s", name, dlerror(),
                    g_str_equal(name, "libvirt") ? ". " LIBVIRT_INSTALL_ADVICE : "");
        return NULL;
    }
    if (!g_str_equal(module->version, GUESTIP_VERSION)) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                    "%s is from guestip %s, but this is guestip " GUESTIP_VERSION, path,
                    module->version);
        return NULL;
    }
    return module->get_provider();
}

static const TfProvider *find_provider(const char *name, GError **error)
{
    if (g_str_equal(name, "guestip"))
        return &guestip_provider;
    if (g_str_equal(name, "libvirt") || g_str_equal(name, "telmate"))
        return load_module(name, error);
    if (g_str_equal(name, "proxmox"))
        return load_module("telmate", error);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                "there is no provider \"%s\"; there are guestip, libvirt, proxmox and telmate",
                name);
    return NULL;
}

static bool print_schema(const char *name, GError **error)
{
    const TfProvider *provider = find_provider(name, error);

    if (!provider)
        return false;

    g_autofree char *json = tf_provider_to_json(provider);
    if (puts(json) < 0 || fflush(stdout) != 0) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "cannot write the schema");
        return false;
    }
    return true;
}

/* The launcher passes the provider's name. A link to this program has it in its own name, where a
 * version may follow: "terraform-provider-libvirt_v0.8.3". */
static bool serve(const char *program, const char *argument, GError **error)
{
    static const char prefix[] = "terraform-provider-";
    g_autofree char *file = g_path_get_basename(program);
    const char *own_name = g_str_has_prefix(file, prefix) ? file + strlen(prefix) : "guestip";
    g_autofree char *name = g_strdup(argument ?: own_name);
    g_autofree char *peer = NULL;
    const char *kind = NULL;

    name[strcspn(name, "_")] = '\0';
    if (g_str_equal(name, "proxmox") && !installed_peer_find(&kind, &peer, error))
        return false;
    if (peer)
        return front_run(kind, peer, error);

    const TfProvider *provider = find_provider(name, error);
    return provider && service_run(provider, error);
}

int main(int argc, char **argv)
{
    /* A launcher beside another provider runs us as: front KIND PATH-OF-THAT-PROVIDER */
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
        /* Of a plugin that fails to start, Terraform shows only the first line of output. */
        if (error)
            printf("guestip: %s\n", error->message);
    } else {
        fputs(usage, stderr);
    }

    if (error)
        fprintf(stderr, "terraform-provider-guestip: %s\n", error->message);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
