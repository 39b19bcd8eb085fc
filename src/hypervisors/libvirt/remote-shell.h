/* bash on a hypervisor's host, reached with the ssh program, so that the user's configuration and
 * keys apply as they do for libvirt's own connection. It never asks for a password. */
#pragma once

#include "loop/loop.h"

typedef struct RemoteShell RemoteShell;

typedef struct {
    void (*started)(void *data);
    void (*read_line)(const char *line, void *data);

    /* The last call. It may free the shell. cause is ssh's last line of output, or empty. */
    void (*ended)(const char *cause, void *data);
    void *data;
} ShellListener;

/* ssh is the program and its arguments, up to the destination. A failure is told to the listener,
 * which is never called from inside a remote_shell_ function. */
RemoteShell *libvirt_remote_shell_new(Loop *loop, const char *const *ssh,
                                      const ShellListener *listener);
void libvirt_remote_shell_free(RemoteShell *shell);

/* Only after the shell has started. */
void libvirt_remote_shell_send(RemoteShell *shell, const char *commands);
