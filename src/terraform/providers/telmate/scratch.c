/* Holding what is to be uploaded in a local file. */
#include "terraform/providers/telmate/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

Scratch *scratch_new(const Job *job, GError **error)
{
    const char *folder = job->cluster->tmp_dir ?: g_get_tmp_dir();
    g_autofree char *path = g_build_filename(folder, "guestip-XXXXXX", NULL);
    const int descriptor = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, 0600);

    if (descriptor < 0) {
        job_fail(error, JOB_FAILED,
                 "Cannot make a file in %s: %s. tmp_dir can name another folder.", folder,
                 g_strerror(errno));
        return NULL;
    }

    Scratch *scratch = g_new(Scratch, 1);

    *scratch = (Scratch){ g_steal_pointer(&path), descriptor };
    return scratch;
}

void scratch_free(Scratch *scratch)
{
    close(scratch->descriptor);
    unlink(scratch->path);
    g_free(scratch->path);
    g_free(scratch);
}

bool scratch_write(const void *bytes, size_t size, const Scratch *scratch, GError **error)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(scratch->descriptor, (const char *)bytes + done, size - done);

        if (written < 0 && errno != EINTR) {
            return job_fail(error, JOB_FAILED, "Cannot write %s: %s.", scratch->path,
                            g_strerror(errno));
        }
        done += MAX(written, 0);
    }
    return true;
}
