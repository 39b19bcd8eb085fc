/* Runs bash on a remote host, and exchanges lines of text with it. It uses the ssh program, so that
 * the user's configuration and keys apply as they do to libvirt's own connection. It never asks for
 * a password. */
#pragma once

#include "loop/loop.h"

typedef struct RemoteShell RemoteShell;

typedef struct {
    void (*started)(void *data);
    void (*read_line)(const char *line, void *data);

    /* This is the last call, and it may free the shell. If the shell never started, cause is ssh's
     * last line of output; otherwise it is empty. */
    void (*ended)(const char *cause, void *data);
    void *data;
} ShellListener;

/* Starts to log in. ssh is the program and its arguments, up to and including the destination. Any
 * failure goes to the listener, which is never called from inside a function of this file. */
RemoteShell *libvirt_remote_shell_new(Loop *loop, const char *const *ssh,
                                      const ShellListener *listener);
void libvirt_remote_shell_free(RemoteShell *shell);

/* Call this only after the listener's `started` has been called. */
void libvirt_remote_shell_send(RemoteShell *shell, const char *commands);
