/* Reads an image from a file or a URL. */
#include "terraform/providers/libvirt/volume/image-source.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    READ_SIZE = 256 * 1024,
};

static bool set_file_error(GError **error, const char *path)
{
    const int cause = errno;

    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(cause), "Cannot read %s: %s.", path,
                g_strerror(cause));
    return false;
}

static bool copy_descriptor(int fd, const char *path, const ByteSink *sink, GError **error)
{
    g_autofree char *chunk = g_malloc(READ_SIZE);

    /* Seeking gives the size of a block device too, and fails on a pipe. */
    const off_t size = lseek(fd, 0, SEEK_END);
    if (size < 0 || lseek(fd, 0, SEEK_SET) < 0)
        return set_file_error(error, path);

    ssize_t count = read(fd, chunk, READ_SIZE);
    if (count >= 0 && !sink->begin(size, sink->data, error))
        return false;

    off_t done = 0;
    for (; count > 0 && done + count <= size; count = read(fd, chunk, READ_SIZE)) {
        if (!sink->write(chunk, count, sink->data, error))
            return false;
        done += count;
    }
    if (count < 0)
        return set_file_error(error, path);
    if (count == 0 && done == size)
        return true;
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "%s changed size while it was read.", path);
    return false;
}

static bool copy_file(const char *path, const ByteSink *sink, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        errno = EISDIR;
        return set_file_error(error, path);
    }

    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return set_file_error(error, path);

    const bool copied = copy_descriptor(fd, path, sink, error);
    close(fd);
    return copied;
}

bool image_source_copy(const char *source, const ByteSink *sink, GCancellable *cancellable,
                       GError **error)
{
    const char *scheme = g_uri_peek_scheme(source);

    if (!scheme || g_file_test(source, G_FILE_TEST_EXISTS))
        return copy_file(source, sink, error);
    if (g_str_equal(scheme, "http") || g_str_equal(scheme, "https"))
        return download_url(source, sink, cancellable, error);
    if (g_str_equal(scheme, "file")) {
        g_autofree char *path = g_filename_from_uri(source, NULL, error);
        return path && copy_file(path, sink, error);
    }
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                "A source is a path, or a file, http or https URL; \"%s:\" is none of these.",
                scheme);
    return false;
}
