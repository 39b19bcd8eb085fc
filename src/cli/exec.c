/* Replacing this process with another program, and cleaning up after that program. */
#include "cli/exec.h"

#include "cli/exit-status.h"
#include "cli/print.h"
#include "cli/process.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Waits for the parent to end, and then removes the file. It blocks all signals, so that Ctrl-C
 * does not end it first. It runs in a forked child of a process with threads, and so may make
 * only system calls. */
G_GNUC_NORETURN static void remove_after_exit_of(pid_t parent, const char *path)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    prctl(PR_SET_PDEATHSIG, SIGHUP);
    while (getppid() == parent)
        sigwaitinfo(&all, NULL);
    unlink(path);
    _exit(0);
}

char *exec_write_temporary_file(const char *text, GError **error)
{
    g_autofree char *path = NULL;
    const int fd = g_file_open_tmp("guestip-XXXXXX", &path, error);
    if (fd < 0)
        return NULL;

    const pid_t self = getpid();
    const ssize_t size = (ssize_t)strlen(text);
    const pid_t child = write(fd, text, size) == size ? fork() : -1;
    const int problem = errno;
    close(fd);
    if (child == 0)
        remove_after_exit_of(self, path);
    if (child > 0)
        return g_steal_pointer(&path);

    unlink(path);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "%s: %s", path, g_strerror(problem));
    return NULL;
}

int exec_program(const char *const *argv)
{
    print_live_lines(NULL);
    process_release_signals();
    execvp(argv[0], (char *const *)argv);

    print_message("cannot run %s: %s", argv[0], g_strerror(errno));
    return EXIT_FAILED;
}
