/* Loading back ends on demand. */
#include "api/modules.h"

#include "hypervisors/libvirt/connect/install-advice.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* Where modules lie beside the library: once installed, and in the build tree. */
static const char *const module_folders[] = { "guestip", "hypervisors" };

static char *library_folder(void)
{
    Dl_info library = { 0 };
    dladdr((const void *)module_folders, &library);

    g_autofree char *path = realpath(library.dli_fname, NULL);
    return g_path_get_dirname(path ? path : library.dli_fname);
}

static char *find_module(const char *name, GError **error)
{
    g_autofree char *folder = library_folder();

    for (size_t i = 0; i < G_N_ELEMENTS(module_folders); i++) {
        g_autofree char *path = g_strdup_printf("%s/%s/%s.so", folder, module_folders[i], name);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    g_set_error(error, REASON_ERROR, REASON_UNSUPPORTED,
                "This guestip has no %s back end: %s/%s/%s.so is missing. Install it, or build "
                "guestip with -D%s=enabled.",
                name, folder, module_folders[0], name, name);
    return NULL;
}

static const Backend *load(const char *name, GError **error)
{
    g_autofree char *path = find_module(name, error);
    if (!path)
        return NULL;

    void *module = dlopen(path, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    const Backend *backend = module ? dlsym(module, "guestip_backend") : NULL;
    if (!backend) {
        const char *advice = g_str_equal(name, "libvirt") ? LIBVIRT_INSTALL_ADVICE
                                                          : "Install the library that it needs.";
        g_set_error(error, REASON_ERROR, REASON_UNSUPPORTED,
                    "The %s back end cannot be loaded: %s. %s", name, dlerror(), advice);
        return NULL;
    }
    if (strcmp(backend->version, GUESTIP_VERSION) != 0) {
        g_set_error(error, REASON_ERROR, REASON_UNSUPPORTED,
                    "%s is from guestip %s, but the library is %s. Install guestip again.", path,
                    backend->version, GUESTIP_VERSION);
        return NULL;
    }
    return backend;
}

const Backend *modules_load_backend(const char *name, GError **error)
{
    static GMutex lock;
    static GData *loaded;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    const Backend *backend = g_datalist_get_data(&loaded, name);
    if (!backend) {
        backend = load(name, error);
        g_datalist_set_data(&loaded, name, (void *)backend);
    }
    return backend;
}
