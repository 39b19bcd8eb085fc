/* Comparing addresses and MACs that are given as text. */
#include "terraform/providers/libvirt/address-text.h"

#include "util/address.h"
#include "util/mac.h"

bool same_address(const char *a, const char *b)
{
    Address first;
    Address second;

    return a && b && address_parse(a, &first) && address_parse(b, &second) &&
           address_equal(&first, &second);
}

bool same_mac(const char *a, const char *b)
{
    Mac first;
    Mac second;

    return a && b && mac_parse(a, &first) && mac_parse(b, &second) && mac_equal(&first, &second);
}

char *mac_in_upper_case(const char *text)
{
    Mac mac;

    return text && mac_parse(text, &mac) ? g_ascii_strup(mac_text(&mac).text, -1) : NULL;
}
