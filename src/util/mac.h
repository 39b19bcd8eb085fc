/* MAC addresses, as plain values. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint8_t bytes[6];
} Mac;

typedef struct {
    char text[18];
} MacText;

/* Six hex numbers joined by ':' or '-', in any case, padded or not. */
bool mac_parse(const char *text, Mac *mac);

/* Lower case, with colons. Use as mac_text(&mac).text, within one expression. */
MacText mac_text(const Mac *mac);

/* A GCompareFunc. */
int mac_compare(const void *a, const void *b);

bool mac_equal(const Mac *a, const Mac *b);
bool mac_is_zero(const Mac *mac);

/* The interface identifier that stateless IPv6 autoconfiguration makes of it. */
uint64_t mac_to_eui64(const Mac *mac);
