/* The addresses of the host that guestip runs on. */
#include "engine/host-address.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

socklen_t address_to_socket(const Address *address, uint16_t port, struct sockaddr_storage *place)
{
    if (address->family == FAMILY_IPV4) {
        struct sockaddr_in *ipv4 = (struct sockaddr_in *)place;
        *ipv4 = (struct sockaddr_in){ .sin_family = AF_INET, .sin_port = htons(port) };
        memcpy(&ipv4->sin_addr, address->bytes, sizeof ipv4->sin_addr);
        return sizeof *ipv4;
    }
    struct sockaddr_in6 *ipv6 = (struct sockaddr_in6 *)place;
    *ipv6 = (struct sockaddr_in6){ .sin6_family = AF_INET6, .sin6_port = htons(port) };
    memcpy(&ipv6->sin6_addr, address->bytes, sizeof ipv6->sin6_addr);
    return sizeof *ipv6;
}

static bool can_bind_to(const Address *address)
{
    struct sockaddr_storage place;
    const socklen_t length = address_to_socket(address, 0, &place);
    const int fd = socket(place.ss_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return false;

    const bool bound = bind(fd, (struct sockaddr *)&place, length) == 0;
    close(fd);
    return bound;
}

static bool entry_has(const struct ifaddrs *entry, const Address *address)
{
    const struct sockaddr *place = entry->ifa_addr;

    if (!place || entry->ifa_flags & IFF_LOOPBACK)
        return false;
    if (address->family == FAMILY_IPV4)
        return place->sa_family == AF_INET &&
               memcmp(&((const struct sockaddr_in *)place)->sin_addr, address->bytes, 4) == 0;
    return place->sa_family == AF_INET6 &&
           memcmp(&((const struct sockaddr_in6 *)place)->sin6_addr, address->bytes, 16) == 0;
}

bool host_has_address(const Address *address)
{
    /* Listing the interfaces is slow on a host with a thousand VMs, so bind() first rules most
     * addresses out. */
    struct ifaddrs *list = NULL;
    if (!can_bind_to(address) || getifaddrs(&list) < 0)
        return false;

    bool found = false;
    for (const struct ifaddrs *entry = list; entry && !found; entry = entry->ifa_next)
        found = entry_has(entry, address);
    freeifaddrs(list);
    return found;
}
