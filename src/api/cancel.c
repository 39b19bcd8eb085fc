/* Implements GuestipCancel, with which another thread or a signal handler ends waits. */
#include "api/cancel.h"

#include "api/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct GuestipCancel {
    int fd;
};

GuestipCancel *guestip_cancel_new(GuestipError **error)
{
    const GuestipCancel cancel = { eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
    if (cancel.fd < 0) {
        error_set_from_errno(error, "make a descriptor for cancelling");
        return NULL;
    }
    return g_memdup2(&cancel, sizeof cancel);
}

void guestip_cancel_trigger(GuestipCancel *cancel)
{
    const int interrupted_errno = errno;
    eventfd_write(cancel->fd, 1);
    errno = interrupted_errno;
}

void guestip_cancel_free(GuestipCancel *cancel)
{
    if (!cancel)
        return;
    close(cancel->fd);
    g_free(cancel);
}

int cancel_open_fd(const GuestipCancel *cancel)
{
    return fcntl(cancel->fd, F_DUPFD_CLOEXEC, 0);
}
