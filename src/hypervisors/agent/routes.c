/* The guest's default routes. */
#include "hypervisors/agent/routes.h"

#include "util/reason.h"

#include <net/route.h>
#include <stdio.h>
#include <string.h>

/* Far more than any guest has, and few enough to compare each with each interface. */
enum {
    MAX_GATEWAYS = 256
};

static void add_default_route(Observation *routes, Family family, const char *interface,
                              uint64_t flags)
{
    /* Linux ends its IPv6 table with a default route that rejects. */
    if (interface && flags & RTF_UP && !(flags & RTF_REJECT) &&
        routes->gateways->len < MAX_GATEWAYS)
        observation_add_gateway(routes, family, interface, NULL);
}

static void read_route(Observation *routes, json_object *route)
{
    const char *interface = json_member_string(route, "iface");
    const uint64_t flags = json_member_int(route, "flags", RTF_UP);

    if (json_member_int(route, "version", 0) == FAMILY_IPV6) {
        if (json_member_int(route, "desprefixlen", -1) == 0)
            add_default_route(routes, FAMILY_IPV6, interface, flags);
    } else if (g_strcmp0(json_member_string(route, "mask"), "0.0.0.0") == 0) {
        add_default_route(routes, FAMILY_IPV4, interface, flags);
    }
}

Observation *routes_from_reply(json_object *list, GError **error)
{
    if (!json_object_is_type(list, json_type_array)) {
        g_set_error(error, REASON_ERROR, REASON_BAD_REPLY,
                    "The agent's reply is not a list of routes.");
        return NULL;
    }

    Observation *routes = observation_new();
    for (size_t i = 0; i < json_object_array_length(list); i++)
        read_route(routes, json_object_array_get_idx(list, i));
    return routes;
}

static void read_line(Observation *routes, Family family, const char *line)
{
    char interface[64];
    char extent[33]; /* the mask, or the prefix length: all zeros for a default route */
    char flags[9];

    const int n_read =
        family == FAMILY_IPV4
            ? sscanf(line, "%63s %*s %*s %8s %*s %*s %*s %32s", interface, flags, extent)
            : sscanf(line, "%*s %32s %*s %*s %*s %*s %*s %*s %8s %63s", extent, flags, interface);
    if (n_read == 3 && extent[strspn(extent, "0")] == '\0')
        add_default_route(routes, family, interface, g_ascii_strtoull(flags, NULL, 16));
}

static void read_table(Observation *routes, Family family, const char *table)
{
    while (table && *table) {
        const size_t length = strcspn(table, "\n");
        g_autofree char *line = g_strndup(table, length);
        read_line(routes, family, line);
        table += length + (table[length] == '\n');
    }
}

Observation *routes_from_files(GuestFiles *files, GError **error)
{
    const char *ipv4 = guest_file(files, "/proc/net/route");
    if (!ipv4) {
        GError *cause = g_error_new(REASON_ERROR, REASON_UNSUPPORTED,
                                    "The agent reports routes only in Linux guests.");
        g_propagate_error(error, error_advise(cause, ADVICE_DROP_ROUTABLE, NULL));
        return NULL;
    }

    Observation *routes = observation_new();
    read_table(routes, FAMILY_IPV4, ipv4);
    read_table(routes, FAMILY_IPV6, guest_file(files, "/proc/net/ipv6_route"));
    return routes;
}
