/* Recognising a socket that is not a guest agent's, by the first bytes that come from it. It is
 * easy to give the path of QEMU's monitor or of a serial console by mistake. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
    QGA_GREETING_BYTES = 80
};

/* Initialise it with zeros. */
typedef struct {
    char text[QGA_GREETING_BYTES + 1];
    size_t length;
    bool is_from_agent; /* the peer has since synchronised, so it is an agent */
} QgaGreeting;

/* Adds received bytes, as far as there is room for them. */
void qga_greeting_add(QgaGreeting *greeting, const char *data, size_t size);

/* Whether the peer is certainly QEMU's monitor (QMP or HMP), so that no answer need be awaited. */
bool qga_greeting_is_from_monitor(const QgaGreeting *greeting);

/* For a peer that has not answered: returns a new REASON_BAD_REPLY if it has sent something that no
 * agent sends, and otherwise NULL. */
GError *qga_greeting_get_error(const QgaGreeting *greeting);
