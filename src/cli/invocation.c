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
