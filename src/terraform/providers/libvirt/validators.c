/* The .validate and .equivalent functions that several resources use in their tables. */
#include "terraform/providers/libvirt/validators.h"

#include "terraform/providers/libvirt/address-text.h"
#include "util/reason.h"

bool validate_address(const TfValue *value, GError **error)
{
    const char *text = tf_get_nonempty(value, NULL);

    if (!text || g_hostname_is_ip_address(text))
        return true;
    g_set_error(error, USAGE_ERROR, 0, "\"%s\" is not an IP address without a prefix.", text);
    return false;
}

bool validate_port_text(const TfValue *value, GError **error)
{
    const char *text = tf_get_nonempty(value, NULL);

    if (!text || g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT16, NULL, NULL))
        return true;
    g_set_error(error, USAGE_ERROR, 0, "\"%s\" is not a number from 0 to 65535.", text);
    return false;
}

bool equivalent_address(const TfValue *stored, const TfValue *other)
{
    return same_address(tf_get_string(stored, NULL), tf_get_string(other, NULL));
}
