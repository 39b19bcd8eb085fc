/* The kinds of error that a guest agent replies with.
 *
 * An error's class differs between versions of the agent, and libvirt and Proxmox drop it. So only
 * the description tells the kind. The agent never translates the words that are matched here. */
#pragma once

#include <string.h>

typedef enum {
    AGENT_ERROR_OTHER,
    AGENT_ERROR_DISABLED, /* by its configuration, or only while file systems are frozen */
    AGENT_ERROR_UNKNOWN_COMMAND,
} AgentErrorCode;

/* The description may have a hypervisor's words around the agent's. */
static inline AgentErrorCode agent_classify_error(const char *description)
{
    if (strstr(description, "has been disabled"))
        return AGENT_ERROR_DISABLED;

    /* The agent says "has not been found" of a file's handle too. */
    if (strstr(description, "has not been found") && strstr(description, "command guest-"))
        return AGENT_ERROR_UNKNOWN_COMMAND;

    /* An old agent knows every command, but has only a stub for those that its system lacks. */
    if (strstr(description, "not currently supported"))
        return AGENT_ERROR_UNKNOWN_COMMAND;
    return AGENT_ERROR_OTHER;
}
