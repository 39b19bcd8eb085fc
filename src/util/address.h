/* IP addresses and networks, as values that are copied and never freed. A network is an Address
 * with a prefix length. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The values are those of GuestipFamily. */
typedef enum {
    FAMILY_EITHER = 0,
    FAMILY_IPV4 = 4,
    FAMILY_IPV6 = 6,
} Family;

enum {
    PREFIX_UNKNOWN = -1,
    ADDRESS_TEXT_SIZE = 46
};

typedef struct {
    Family family;
    int prefix;
    uint8_t bytes[16]; /* in network order; IPv4 leaves the last twelve zero */
} Address;

typedef struct {
    char text[ADDRESS_TEXT_SIZE];
} AddressText;

/* Reads "ADDRESS[%ZONE][/PREFIX]" as guests and servers write it. The zone is dropped, and an
 * impossible prefix becomes PREFIX_UNKNOWN. */
bool address_parse(const char *text, Address *address);

/* Makes an address with an unknown prefix from 4 or 16 bytes in network order. */
Address address_from_bytes(Family family, const void *bytes);

/* Sets the prefix length, or PREFIX_UNKNOWN if the address's family has no such length. */
void address_set_prefix(Address *address, int64_t prefix);

/* Returns the canonical text, with no prefix. The text is part of the returned value, so a pointer
 * such as address_text(&address).text lasts only to the end of its expression. */
AddressText address_text(const Address *address);

/* Returns 32 or 128. */
int address_bits(const Address *address);

/* Both comparisons ignore the prefix. address_compare() is a GCompareFunc. */
int address_compare(const void *first, const void *second);
bool address_equal(const Address *a, const Address *b);

/* Tells whether the address lies in the network, whose host bits are ignored. */
bool network_contains(const Address *network, const Address *address);

bool address_is_link_local(const Address *address);

/* If no guest can ever be reached at the address, returns a word for why, such as "loopback" or
 * "multicast". Otherwise it returns NULL. */
const char *address_unusable_kind(const Address *address);

/* Returns "IPv4" or "IPv6", or "IP" for either. */
const char *family_name(Family family);
