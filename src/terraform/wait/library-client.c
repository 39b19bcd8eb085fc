/* Makes a provider's client of libguestip, and converts the library's errors. */
#include "terraform/wait/library-client.h"

GuestipClient *provider_client_new(GError **error)
{
    g_autoptr(GuestipError) problem = NULL;
    GuestipClient *client = guestip_client_new(&problem);

    if (!client) {
        propagate_guestip_error(problem, error);
        return NULL;
    }
    guestip_client_set_libvirt_events(client, GUESTIP_LIBVIRT_EVENTS_REGISTER);
    return client;
}

bool propagate_guestip_error(const GuestipError *problem, GError **error)
{
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, guestip_error_get_message(problem));
    return false;
}
