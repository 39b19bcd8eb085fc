/* Reads which TCP ports of the host passt forwards to a guest. */
#include "hypervisors/libvirt/port-forwards.h"

#include "core/observation.h"

static bool is_port(int64_t number)
{
    return number >= 1 && number <= G_MAXUINT16;
}

static Address read_host_address(const xmlNode *forward)
{
    const char *text = xml_attribute(forward, "address");
    Address address;
    if (!text || !address_parse(text, &address))
        return (Address){ .family = FAMILY_EITHER };

    const Address unspecified = { .family = address.family };
    return address_equal(&address, &unspecified) ? (Address){ .family = FAMILY_EITHER } : address;
}

static void read_range(const xmlNode *forward, const xmlNode *range, GArray *forwards)
{
    const int64_t start = xml_attribute_int(range, "start", 0);
    const int64_t end = xml_attribute_int(range, "end", start);
    const int64_t to = xml_attribute_int(range, "to", start);
    if (!is_port(start) || !is_port(end) || !is_port(to) || end < start)
        return;

    const PortForward ports = {
        .host_address = read_host_address(forward),
        .host_port = (int)start,
        .guest_port = xml_attribute_is(range, "exclude", "yes") ? 0 : (int)to,
        .n_ports = (int)(end - start + 1),
    };
    g_array_append_val(forwards, ports);
}

/* With no range, passt forwards every port but those on which the host has a server of its own.
 * Nothing tells which those are, so such a forward is left out. */
GArray *libvirt_port_forwards_read(const xmlNode *interface)
{
    GArray *forwards = g_array_new(false, false, sizeof(PortForward));

    XML_FOR_EACH (forward, interface, "portForward") {
        if (!xml_attribute_is(forward, "proto", "tcp"))
            continue;
        XML_FOR_EACH (range, forward, "range")
            read_range(forward, range, forwards);
    }
    return forwards;
}
