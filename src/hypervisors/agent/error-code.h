/* The kinds of error that a guest agent answers with. Its error classes vary with its age, and
 * libvirt and Proxmox drop them, so only its words tell. It never translates those. */
#pragma once

#include <string.h>

typedef enum {
    AGENT_ERROR_OTHER,
    AGENT_ERROR_DISABLED, /* by its configuration, or only while file systems are frozen */
    AGENT_ERROR_UNKNOWN_COMMAND,
} AgentErrorCode;

/* description may have a hypervisor's words around the agent's. */
static inline AgentErrorCode agent_classify_error(const char *description)
{
    if (strstr(description, "has been disabled"))
        return AGENT_ERROR_DISABLED;

    /* A file's handle can be "not found" too. */
    if (strstr(description, "has not been found") && strstr(description, "command guest-"))
        return AGENT_ERROR_UNKNOWN_COMMAND;

    /* An old agent knows every command, but has only a stub for those that its system lacks. */
    if (strstr(description, "not currently supported"))
        return AGENT_ERROR_UNKNOWN_COMMAND;
    return AGENT_ERROR_OTHER;
}
