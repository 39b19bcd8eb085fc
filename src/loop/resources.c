/* Checking that descriptors and threads are available. */
#include "loop/resources.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* This opens nothing, as that could take the last descriptors from another thread. It counts down
 * from the process's limit, where the free ones are. It cannot see the system's own limit. */
bool resources_check_descriptors(unsigned count, GError **error)
{
    unsigned n_free = 0;

    for (int fd = getdtablesize() - 1; fd >= 0 && n_free < count; fd--)
        n_free += fcntl(fd, F_GETFD) < 0;
    if (n_free < count)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_MFILE,
                    "%s. Raise the limit on open files (ulimit -n).", g_strerror(EMFILE));
    return n_free == count;
}

static void *wait_for_lock(void *lock)
{
    g_mutex_lock(lock);
    g_mutex_unlock(lock);
    return NULL;
}

/* The only way to know is to start the threads for a moment. */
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
