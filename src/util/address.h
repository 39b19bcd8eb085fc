/* IP addresses and networks, as plain values. */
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

/* Reads "ADDRESS[%ZONE][/PREFIX]" as guests and servers write it: the zone is dropped, and an
 * impossible prefix is unknown. */
bool address_parse(const char *text, Address *address);

/* From 4 or 16 bytes in network order, with an unknown prefix. */
Address address_from_bytes(Family family, const void *bytes);

/* An impossible prefix becomes unknown. */
void address_set_prefix(Address *address, int64_t prefix);

/* Canonical, with no prefix. Use as address_text(&address).text, within one expression. */
AddressText address_text(const Address *address);

int address_bits(const Address *address);

/* These ignore the prefix. The first is a GCompareFunc. */
int address_compare(const void *first, const void *second);
bool address_equal(const Address *a, const Address *b);

/* Whether network, whose host bits are ignored, holds address. */
bool network_contains(const Address *network, const Address *address);

bool address_is_link_local(const Address *address);

/* What an address is if nothing can ever reach a guest by it, such as "loopback"; else NULL. */
const char *address_unusable_kind(const Address *address);

/* "IPv4", "IPv6" or "IP". */
const char *family_name(Family family);
