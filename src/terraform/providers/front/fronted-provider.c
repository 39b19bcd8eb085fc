/* Lists the upstream providers that the front knows. */
#include "terraform/providers/front/fronted-provider.h"

const FrontedProvider *const fronted_providers[] = {
    &bpg_fronted_provider,
    &telmate_fronted_provider,
    &libvirt_fronted_provider,
    &vsphere_fronted_provider,
    NULL,
};

const FrontedProvider *fronted_provider_find(const char *name, GError **error)
{
    for (const FrontedProvider *const *provider = fronted_providers; *provider; provider++) {
        if (g_str_equal((*provider)->name, name))
            return *provider;
    }
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                "there is no front for \"%s\"; there are bpg, telmate, libvirt and vsphere", name);
    return NULL;
}

const FrontedResource *fronted_provider_find_resource(const FrontedProvider *provider,
                                                      const char *name)
{
    for (const FrontedResource *const *resource = provider->resources; *resource; resource++) {
        if (g_str_equal((*resource)->added.name, name))
            return *resource;
    }
    return NULL;
}
