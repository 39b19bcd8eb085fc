/* Implements GuestipError. */
#include "api/error.h"

#include "util/reason.h"
#include "util/text.h"

#include <errno.h>

struct GuestipError {
    GuestipErrorCode code;
    char *message;
};

static bool error_set(GuestipError **error, GuestipErrorCode code, const char *message)
{
    if (error) {
        *error = g_new0(GuestipError, 1);
        (*error)->code = code;
        (*error)->message = text_printable(message);
    }
    return false;
}

bool error_propagate(GuestipError **error, GError *cause)
{
    if (!cause)
        return true;

    error_set(error, cause->domain == USAGE_ERROR ? GUESTIP_ERROR_INVALID : GUESTIP_ERROR_SYSTEM,
              cause->message);
    g_error_free(cause);
    return false;
}

bool error_set_invalid(GuestipError **error, const char *message)
{
    return error_set(error, GUESTIP_ERROR_INVALID, message);
}

bool error_set_from_errno(GuestipError **error, const char *doing)
{
    g_autofree char *message = g_strdup_printf("cannot %s: %s", doing, g_strerror(errno));
    return error_set(error, GUESTIP_ERROR_SYSTEM, message);
}

GuestipErrorCode guestip_error_get_code(const GuestipError *error)
{
    return error->code;
}

const char *guestip_error_get_message(const GuestipError *error)
{
    return error->message;
}

void guestip_error_free(GuestipError *error)
{
    if (!error)
        return;
    g_free(error->message);
    g_free(error);
}
