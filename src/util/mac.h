/* MAC addresses, as values that are copied and never freed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint8_t bytes[6];
} Mac;

typedef struct {
    char text[18];
} MacText;

/* Reads six hexadecimal numbers joined by ':' or '-'. They may be in either case, and may lack a
 * leading zero. */
bool mac_parse(const char *text, Mac *mac);

/* Returns the text in lower case, with colons. The text is part of the returned value, so a pointer
 * such as mac_text(&mac).text lasts only to the end of its expression. */
MacText mac_text(const Mac *mac);

/* This is a GCompareFunc for two Macs. */
int mac_compare(const void *a, const void *b);

bool mac_equal(const Mac *a, const Mac *b);
bool mac_is_zero(const Mac *mac);

/* Returns the last 64 bits of the IPv6 address that stateless autoconfiguration makes from the
 * MAC. */
uint64_t mac_to_eui64(const Mac *mac);
