/* The set-up of the whole process: its descriptors, and the signals that end it. */
#include "cli/process.h"

#include "cli/exit-status.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

/* We raise the limit no further than this. Some systems allow a billion descriptors, and libvirt
 * tries to close each one before it starts ssh. */
#define MAX_DESCRIPTORS (1024 * 1024)

static GuestipCancel *cancel;
static int signal_fd = -1;
static volatile sig_atomic_t caught_signal;
static volatile sig_atomic_t came_from_terminal;

/* If the caller closed standard output, a hypervisor's socket would get its number and be sent
 * our results. So /dev/null fills each gap. It is opened in the wrong direction, so that using
 * it still fails. */
static void reserve_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", fd == 0 ? O_WRONLY : O_RDONLY) < 0)
            return;
    }
}

/* Each agent socket takes a descriptor, and the usual soft limit is 1,024. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= MAX_DESCRIPTORS)
        return;
    limit.rlim_cur = MIN(limit.rlim_max, MAX_DESCRIPTORS);
    setrlimit(RLIMIT_NOFILE, &limit);
}

void process_prepare(void)
{
    reserve_standard_descriptors();
    raise_descriptor_limit();
    signal(SIGPIPE, SIG_IGN);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    const int saved_errno = errno;
    if (!caught_signal) {
        caught_signal = number;
        came_from_terminal = info->si_code == SI_KERNEL;
    }
    guestip_cancel_trigger(cancel);
    eventfd_write(signal_fd, 1);
    errno = saved_errno;
}

/* A shell starts background jobs with SIGINT ignored, so that Ctrl-C leaves them alone. */
static void catch_unless_ignored(int number)
{
    struct sigaction previous;
    if (sigaction(number, NULL, &previous) == 0 && previous.sa_handler == SIG_IGN)
        return;

    struct sigaction action = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO };
    sigfillset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

GuestipCancel *process_catch_signals(GuestipError **error)
{
    cancel = guestip_cancel_new(error);
    if (!cancel)
        return NULL;

    signal_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    catch_unless_ignored(SIGINT);
    catch_unless_ignored(SIGTERM);
    return cancel;
}

int process_caught_signal(void)
{
    return caught_signal;
}

int process_signal_fd(void)
{
    return signal_fd;
}

static void release_unless_ignored(int number)
{
    if (signal(number, SIG_DFL) == SIG_IGN)
        signal(number, SIG_IGN);
}

void process_release_signals(void)
{
    release_unless_ignored(SIGINT);
    release_unless_ignored(SIGTERM);
    signal(SIGPIPE, SIG_DFL);
    if (caught_signal)
        raise(caught_signal);
}

int process_finish(int status)
{
    if (!caught_signal)
        return status;

    /* After Ctrl-C, a shell stops its script only if the command died of the signal. Otherwise
     * `ssh "$(guestip wait web)"` would go on to run ssh. */
    if (came_from_terminal) {
        signal(caught_signal, SIG_DFL);
        raise(caught_signal);
    }
    return EXIT_SIGNAL_BASE + caught_signal;
}
