/* The first bytes on a connection, which tell a socket that is not a guest agent's. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
    QGA_GREETING_BYTES = 80
};

/* It starts as zeros. */
typedef struct {
    char text[QGA_GREETING_BYTES + 1];
    size_t length;
    bool is_from_agent; /* an agent has since answered in step */
} QgaGreeting;

/* Keeps as much as there is room for. */
void qga_greeting_add(QgaGreeting *greeting, const char *data, size_t size);

/* Whether it is certainly one of QEMU's monitors, so that no answer need be awaited. */
bool qga_greeting_is_from_monitor(const QgaGreeting *greeting);

/* For a peer that has not answered: a REASON_BAD_REPLY if it spoke as no agent does; else NULL. */
GError *qga_greeting_get_error(const QgaGreeting *greeting);
