/* Loading the modules that lie beside the library. */
#include "util/module.h"

#include "util/reason.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

static char *module_path(const char *name)
{
    void *library = dlopen("libguestip.so.0", RTLD_LAZY | RTLD_NOLOAD);
    struct link_map *loaded = NULL;

    g_assert(library);
    dlinfo(library, RTLD_DI_LINKMAP, &loaded);

    /* The library may have been found through a link, which has no modules beside it. */
    g_autofree char *real_path = realpath(loaded->l_name, NULL);
    g_autofree char *folder = g_path_get_dirname(real_path ? real_path : loaded->l_name);
    dlclose(library);
    return g_strdup_printf("%s/guestip/%s.so", folder, name);
}

/* Packages and the archive leave libvirt's library out, since it must match the system's daemon. */
static const char *advice_on_missing_library(const char *option)
{
    if (!g_str_equal(option, "libvirt"))
        return "Install the library that it needs.";
    return "Install the library of libvirt 8 or later: libvirt0 on Debian and Ubuntu, or "
           "libvirt-libs on Fedora, RHEL and SUSE. On Alpine, guestip's archive cannot use that "
           "library, so build guestip from source.";
}

const void *module_load(const char *name, const char *title, const char *option, GError **error)
{
    g_autofree char *path = module_path(name);

    /* access() ignores the capabilities of a user who is not root, so it can deny what dlopen() may
     * do. */
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        g_set_error(error, REASON_ERROR, REASON_UNSUPPORTED,
                    "This guestip has no %s: %s is missing. Install it, or build guestip with "
                    "-D%s=enabled.",
                    title, path, option);
        return NULL;
    }

    void *handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    const Module *module = handle ? dlsym(handle, "guestip_module") : NULL;
    if (!module) {
        g_set_error(error, REASON_ERROR, REASON_UNSUPPORTED, "The %s cannot be loaded: %s. %s",
                    title, dlerror(), advice_on_missing_library(option));
        return NULL;
    }
    if (!g_str_equal(module->version, GUESTIP_VERSION)) {
        g_set_error(error, REASON_ERROR, REASON_UNSUPPORTED,
                    "%s is from guestip %s, but this is guestip %s. Install guestip again.", path,
                    module->version, GUESTIP_VERSION);
        return NULL;
    }
    return module->table;
}
