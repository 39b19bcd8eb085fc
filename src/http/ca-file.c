/* Reading a CA file without blocking. */
#include "http/ca-file.h"

#include "http/pem.h"
#include "util/input-limits.h"
#include "util/reason.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Some twenty certificates. A system's bundle has over a hundred. */
    BUNDLE_BYTES = 32 * 1024
};

struct CaFile {
    char *path;
    char *title;
    int fd;
    Watch watch;
    GByteArray *content; /* NULL once all is read */
    GString *roots;
    bool is_plain_bundle;
    GError *error;
    LoopFunc ended;
    void *data;
};

/* Stops just past the limit, since the file may be endless. Gives 0 or an errno. */
static int read_within_limit(int fd, GByteArray *content)
{
    uint8_t buffer[8192];
    ssize_t size = 0;

    while (content->len <= MAX_REPLY_BYTES && (size = read(fd, buffer, sizeof buffer)) > 0)
        g_byte_array_append(content, buffer, size);
    return size < 0 ? errno : 0;
}

static GError *take_content(CaFile *file, int errno_value)
{
    if (errno_value)
        return g_error_new(REASON_ERROR, REASON_UNTRUSTED, "Cannot read the CA file %s: %s.",
                           file->title, g_strerror(errno_value));
    if (file->content->len > MAX_REPLY_BYTES)
        return g_error_new(REASON_ERROR, REASON_UNTRUSTED,
                           "The CA file %s is larger than the limit of %d MiB.", file->title,
                           MAX_REPLY_MIB);

    const char *problem = pem_collect_certificates(file->roots, file->content);
    if (!problem)
        return NULL;
    return g_error_new(REASON_ERROR, REASON_UNTRUSTED, "The CA file %s %s.", file->title, problem);
}

static void stop_reading(CaFile *file)
{
    watch_stop(&file->watch);
    if (file->fd >= 0)
        close(file->fd);
    file->fd = -1;
    g_clear_pointer(&file->content, g_byte_array_unref);
}

static bool holds_plain_bundle(const CaFile *file)
{
    struct stat status;

    return file->roots->len >= BUNDLE_BYTES && fstat(file->fd, &status) == 0 &&
           S_ISREG(status.st_mode) && pem_is_verbatim(file->roots, file->content);
}

static void finish(CaFile *file, int errno_value)
{
    file->error = take_content(file, errno_value);
    file->is_plain_bundle = !file->error && holds_plain_bundle(file);
    stop_reading(file);
}

static void read_on(CaFile *file)
{
    const int errno_value = read_within_limit(file->fd, file->content);

    if (errno_value == EAGAIN)
        watch_start(&file->watch, file->fd, G_IO_IN);
    else
        finish(file, errno_value);
}

static void on_readable(GIOCondition condition, void *data)
{
    CaFile *file = data;

    read_on(file);
    if (!ca_file_is_pending(file))
        file->ended(file->data);
}

/* Other programs set this variable, so the user may never have heard of the file. */
bool ca_file_is_from_environment(const CaFile *file)
{
    return g_strcmp0(file->path, g_getenv("SSL_CERT_FILE")) == 0;
}

CaFile *ca_file_open(Loop *loop, const char *path, LoopFunc ended, void *data)
{
    CaFile *file = g_new0(CaFile, 1);
    file->path = g_strdup(path);
    file->title = g_strdup_printf("\"%s\"%s", path,
                                  ca_file_is_from_environment(file) ? " (from SSL_CERT_FILE)" : "");
    file->content = g_byte_array_new();
    file->roots = g_string_new(NULL);
    file->ended = ended;
    file->data = data;
    watch_init(&file->watch, loop, on_readable, file);

    struct stat status;
    file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file->fd < 0 || fstat(file->fd, &status) < 0)
        finish(file, errno);
    else if (S_ISFIFO(status.st_mode)) /* until a writer has come, it would read as empty */
        watch_start(&file->watch, file->fd, G_IO_IN);
    else
        read_on(file);
    return file;
}

void ca_file_free(CaFile *file)
{
    stop_reading(file);
    g_string_free(file->roots, true);
    g_clear_error(&file->error);
    g_free(file->path);
    g_free(file->title);
    g_free(file);
}

const char *ca_file_path(const CaFile *file)
{
    return file->path;
}

const char *ca_file_title(const CaFile *file)
{
    return file->title;
}

bool ca_file_is_pending(const CaFile *file)
{
    return file->content != NULL;
}

bool ca_file_is_plain_bundle(const CaFile *file)
{
    return file->is_plain_bundle;
}

const GString *ca_file_roots(const CaFile *file, GError **error)
{
    if (ca_file_is_pending(file))
        g_set_error(error, PASSING_ERROR, REASON_UNREACHABLE,
                    "The CA file %s has not ended. Check the program that writes to it.",
                    file->title);
    else if (file->error)
        g_propagate_error(error, g_error_copy(file->error));
    else
        return file->roots;
    return NULL;
}
