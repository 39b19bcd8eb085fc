/* Checking that descriptors and threads are available. The only way to know is to take them for a
 * moment. */
#include "loop/resources.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

bool resources_check_descriptors(unsigned count, GError **error)
{
    g_autofree int *fds = g_new(int, count);
    unsigned n_open = 0;

    while (n_open < count && (fds[n_open] = eventfd(0, EFD_CLOEXEC)) >= 0)
        n_open++;
    const int problem = errno;

    for (unsigned i = 0; i < n_open; i++)
        close(fds[i]);
    if (n_open < count)
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(problem),
                    "%s. Raise the limit on open files (ulimit -n).", g_strerror(problem));
    return n_open == count;
}

static void *wait_for_lock(void *lock)
{
    g_mutex_lock(lock);
    g_mutex_unlock(lock);
    return NULL;
}

bool resources_check_threads(unsigned count, GError **error)
{
    g_autofree GThread **threads = g_new(GThread *, count);
    unsigned n_started = 0;
    GMutex lock;

    g_mutex_init(&lock);
    g_mutex_lock(&lock);
    while (n_started < count &&
           (threads[n_started] = g_thread_try_new("guestip", wait_for_lock, &lock, NULL)))
        n_started++;
    g_mutex_unlock(&lock);

    for (unsigned i = 0; i < n_started; i++)
        g_thread_join(threads[i]);
    g_mutex_clear(&lock);
    if (n_started < count)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_AGAIN,
                    "No more threads can be started. Raise the limit on processes (ulimit -u).");
    return n_started == count;
}
