/* Logging in to a node as the provider's ssh block says. */
#pragma once

#include "terraform/resources/proxmox/job.h"

#include <libssh/libssh.h>

typedef struct ssh_session_struct SshSession;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SshSession, ssh_free)

SshSession *ssh_log_in(Job *job, const char *node, GError **error);
