/* Running a script on a node. */
#include "terraform/resources/proxmox/ssh.h"

#include "terraform/resources/proxmox/ssh-login.h"

#include <errno.h>
#include <unistd.h>

typedef struct ssh_channel_struct SshChannel;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SshChannel, ssh_channel_free)

enum {
    CHUNK_BYTES = 32768,
    KEPT_OUTPUT_BYTES = 2048,
    READ_MILLISECONDS = 100,
};

/* The node's sudoers file usually names single commands, so the test uses one of those. */
static const char preamble[] = "exec 2>&1\n"
                               "if [ \"$(id -u)\" != 0 ] && { sudo -n /usr/sbin/pvesm apiinfo || "
                               "sudo -n /usr/sbin/qm help; } >/dev/null 2>&1 </dev/null\n"
                               "then privileged() { sudo -n \"$@\"; }\n"
                               "else privileged() { \"$@\"; }\n"
                               "fi\n";

static void append_word(GString *command, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);

    g_string_append_printf(command, " %s", quoted);
}

/* The user's texts are arguments, never part of the script. */
static char *build_command(const char *script, const char *const *arguments)
{
    g_autofree char *whole = g_strconcat(preamble, script, NULL);
    GString *command = g_string_new("/bin/sh -ec");

    append_word(command, whole);
    append_word(command, "sh");
    for (const char *const *argument = arguments; *argument; argument++)
        append_word(command, *argument);
    return g_string_free(command, FALSE);
}

/* A script that ends early closes its input; its status and output then say why. */
static bool send_input(Job *job, SshChannel *channel, int input, GError **error)
{
    char chunk[CHUNK_BYTES];
    ssize_t size = 0;

    while (input >= 0 && (size = read(input, chunk, sizeof(chunk))) > 0) {
        if (!job_may_go_on(job, error))
            return false;
        if (ssh_channel_write(channel, chunk, size) != size)
            return true;
    }
    if (size < 0)
        return job_fail(error, JOB_FAILED, "Cannot read the file to send: %s.", g_strerror(errno));
    ssh_channel_send_eof(channel);
    return true;
}

static bool collect_output(Job *job, SshChannel *channel, GString *output, GError **error)
{
    char chunk[CHUNK_BYTES];

    while (!ssh_channel_is_eof(channel) && !ssh_channel_is_closed(channel)) {
        const int size =
            ssh_channel_read_timeout(channel, chunk, sizeof(chunk), false, READ_MILLISECONDS);

        if (size == SSH_ERROR)
            break;
        g_string_append_len(output, chunk, MAX(size, 0));
        if (output->len > KEPT_OUTPUT_BYTES)
            g_string_erase(output, 0, (gssize)(output->len - KEPT_OUTPUT_BYTES));
        /* Only the login shell can have written there, and unread bytes hide the end. */
        ssh_channel_read_nonblocking(channel, chunk, sizeof(chunk), true);
        if (!job_may_go_on(job, error))
            return false;
    }
    return true;
}

/* -1 if the script was killed or cut off. */
static int exit_status(SshChannel *channel)
{
#if LIBSSH_VERSION_INT >= SSH_VERSION_INT(0, 11, 0)
    uint32_t status = UINT32_MAX;

    return ssh_channel_get_exit_state(channel, &status, NULL, NULL) == SSH_OK ? (int)status : -1;
#else
    return ssh_channel_get_exit_status(channel);
#endif
}

bool ssh_run_script(Job *job, const char *node, const char *script, const char *const *arguments,
                    int input, GError **error)
{
    g_autoptr(SshSession) session = ssh_log_in(job, node, error);

    if (!session)
        return false;

    g_autoptr(SshChannel) channel = ssh_channel_new(session);
    g_autofree char *command = build_command(script, arguments);
    g_autoptr(GString) output = g_string_new(NULL);

    if (!channel || ssh_channel_open_session(channel) != SSH_OK ||
        ssh_channel_request_exec(channel, command) != SSH_OK) {
        return job_fail(error, JOB_FAILED, "Cannot run a command on %s: %s", node,
                        ssh_get_error(session));
    }
    if (!send_input(job, channel, input, error) || !collect_output(job, channel, output, error))
        return false;

    const int status = exit_status(channel);

    if (status < 0)
        return job_fail(error, JOB_FAILED, "The command on %s was cut off.\n%s", node, output->str);
    if (status > 0) {
        return job_fail(error, JOB_FAILED, "The command on %s ended with status %d.\n%s", node,
                        status, output->str);
    }
    return true;
}
