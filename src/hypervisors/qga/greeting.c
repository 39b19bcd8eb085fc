/* Recognising a socket that is not a guest agent's, by the first bytes that come from it. */
#include "hypervisors/qga/greeting.h"

#include "util/reason.h"
#include "util/text.h"

#include <string.h>

static const char next_step[] = "Give the socket whose port is named org.qemu.guest_agent.0.";

void qga_greeting_add(QgaGreeting *greeting, const char *data, size_t size)
{
    const size_t kept = MIN(size, QGA_GREETING_BYTES - greeting->length);

    memcpy(greeting->text + greeting->length, data, kept);
    greeting->length += kept;
}

/* QMP may be set to print its JSON with line breaks. */
static bool opens_object_with(const QgaGreeting *greeting, const char *key)
{
    const char *inside = greeting->text + 1;
    return greeting->text[0] == '{' && g_str_has_prefix(inside + strspn(inside, " \r\n"), key);
}

static const char *monitor_protocol(const QgaGreeting *greeting)
{
    if (greeting->is_from_agent)
        return NULL;
    if (opens_object_with(greeting, "\"QMP\":"))
        return "QMP";
    return g_pattern_match_simple("QEMU * monitor - *", greeting->text) ? "HMP" : NULL;
}

bool qga_greeting_is_from_monitor(const QgaGreeting *greeting)
{
    return monitor_protocol(greeting) != NULL;
}

/* An agent's first bytes are its marker, or a reply to us or to an earlier client. It may fall
 * silent after them, for example because the guest reboots. */
static bool may_be_from_agent(const QgaGreeting *greeting)
{
    return greeting->is_from_agent || greeting->length == 0 || greeting->text[0] == '\xff' ||
           opens_object_with(greeting, "\"return\"") || opens_object_with(greeting, "\"error\"");
}

GError *qga_greeting_get_error(const QgaGreeting *greeting)
{
    const char *protocol = monitor_protocol(greeting);
    if (protocol)
        return g_error_new(REASON_ERROR, REASON_BAD_REPLY,
                           "This socket is QEMU's monitor (%s), not the guest agent's. %s",
                           protocol, next_step);
    if (may_be_from_agent(greeting))
        return NULL;

    g_autofree char *quoted = text_printable(greeting->text);
    return g_error_new(REASON_ERROR, REASON_BAD_REPLY,
                       "What answers on this socket is no guest agent; it says \"%s\". %s", quoted,
                       next_step);
}
