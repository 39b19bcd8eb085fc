/* What the user asked for on the command line. */
#include "cli/invocation.h"

bool invocation_refuse(Invocation *invocation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_free(invocation->error);
    invocation->error = guestip_printable(text);
    return false;
}

void invocation_clear(Invocation *invocation)
{
    g_clear_pointer(&invocation->operands, g_ptr_array_unref);
    g_clear_pointer(&invocation->request, guestip_request_free);
    g_clear_pointer(&invocation->error, g_free);
}

GuestipClient *invocation_new_client(const Invocation *invocation, GuestipError **error)
{
    g_autoptr(GuestipClient) client = guestip_client_new(error);
    if (!client)
        return NULL;

    guestip_client_set_libvirt_events(client, GUESTIP_LIBVIRT_EVENTS_REGISTER);
    guestip_client_set_insecure(client, invocation->insecure);
    if (!guestip_client_set(client, GUESTIP_SETTING_URI, invocation->uri, error) ||
        !guestip_client_set(client, GUESTIP_SETTING_CA_FILE, invocation->ca_file, error) ||
        !guestip_client_set(client, GUESTIP_SETTING_FINGERPRINT, invocation->fingerprint, error) ||
        !guestip_client_read_environment(client, error))
        return NULL;
    return g_steal_pointer(&client);
}
