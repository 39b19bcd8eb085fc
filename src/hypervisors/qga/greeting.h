/* The first bytes on a connection, which tell a socket that is not a guest agent's. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
    GREETING_BYTES = 80
};

/* It starts as zeros. */
typedef struct {
    char text[GREETING_BYTES + 1];
    size_t length;
    bool is_from_agent; /* an agent has since answered in step */
} Greeting;

/* Keeps as much as there is room for. */
void greeting_add(Greeting *greeting, const char *data, size_t size);

/* Whether it is certainly one of QEMU's monitors, so that no answer need be awaited. */
bool greeting_is_monitors(const Greeting *greeting);

/* For a peer that has not answered: a REASON_BAD_REPLY if it spoke as no agent does; else NULL. */
GError *greeting_find_fault(const Greeting *greeting);
