/* Reads a CA file on a thread of its own, so that a slow pipe does not hold up the loop. */
#include "http/ca-file.h"

#include "http/pem.h"
#include "loop/resources.h"
#include "util/input-limits.h"
#include "util/reason.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>

enum {
    /* This holds some twenty certificates. A system's bundle has over a hundred. */
    BUNDLE_BYTES = 32 * 1024,
    /* The file takes one descriptor, and GIO takes another to find out whether it is a pipe. */
    DESCRIPTORS_NEEDED = 2,
};

struct CaFile {
    char *path;
    char *title;
    Loop *loop;
    LoopFunc ended;
    void *data;

    GThread *reader; /* NULL once the file is no longer pending */
    GCancellable *cancellable;
    GSource *completion; /* the reader attaches this to the loop as its last step */

    /* Only the reader touches these while the file is pending. */
    GString *roots;
    bool is_plain_bundle;
    GError *error;
};

/* Reads at most one byte past the limit, since the file may be endless. g_file_get_contents() has
 * no limit, and could not be cancelled while a pipe waits for its writer. */
static GBytes *read_content(const char *path, GCancellable *cancellable, GError **error)
{
    if (!resources_check_descriptors(DESCRIPTORS_NEEDED, error))
        return NULL;

    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, g_strerror(errno));
        return NULL;
    }

    g_autoptr(GInputStream) stream = g_unix_input_stream_new(fd, true);
    g_autofree char *buffer = g_malloc(MAX_REPLY_BYTES + 1);
    size_t size = 0;

    if (!g_input_stream_read_all(stream, buffer, MAX_REPLY_BYTES + 1, &size, cancellable, error))
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&buffer), size);
}

static GError *unreadable_error(const CaFile *file, const GError *cause)
{
    return g_error_new(REASON_ERROR, REASON_UNTRUSTED, "Cannot read the CA file %s: %s%s",
                       file->title, cause->message,
                       g_str_has_suffix(cause->message, ".") ? "" : ".");
}

static GError *load_roots(CaFile *file)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) content = read_content(file->path, file->cancellable, &cause);

    if (!content)
        return unreadable_error(file, cause);
    if (g_bytes_get_size(content) > MAX_REPLY_BYTES)
        return g_error_new(REASON_ERROR, REASON_UNTRUSTED,
                           "The CA file %s is larger than the limit of %d MiB.", file->title,
                           MAX_REPLY_MIB);

    const char *problem = pem_collect_certificates(file->roots, content);
    if (problem)
        return g_error_new(REASON_ERROR, REASON_UNTRUSTED, "The CA file %s %s.", file->title,
                           problem);

    file->is_plain_bundle = file->roots->len >= BUNDLE_BYTES &&
                            g_file_test(file->path, G_FILE_TEST_IS_REGULAR) &&
                            pem_is_verbatim(file->roots, content);
    return NULL;
}

static void *run_reader(void *data)
{
    CaFile *file = data;

    file->error = load_roots(file);
    g_source_attach(file->completion, loop_context(file->loop));
    return NULL;
}

static gboolean on_completion(void *data)
{
    CaFile *file = data;

    g_thread_join(g_steal_pointer(&file->reader));
    file->ended(file->data);
    return G_SOURCE_REMOVE;
}

/* This uses no GTask, because a task that ends after its loop has stopped is never freed. */
static void start_reader(CaFile *file)
{
    g_autoptr(GError) cause = NULL;

    g_clear_error(&file->error);
    g_string_truncate(file->roots, 0);
    g_clear_pointer(&file->completion, g_source_unref);
    file->completion = g_idle_source_new();
    g_source_set_priority(file->completion, G_PRIORITY_DEFAULT);
    g_source_set_callback(file->completion, on_completion, file, NULL);

    file->reader = g_thread_try_new("guestip-ca-file", run_reader, file, &cause);
    if (!file->reader)
        file->error = unreadable_error(file, cause);
}

bool ca_file_is_from_environment(const CaFile *file)
{
    return g_strcmp0(file->path, g_getenv("SSL_CERT_FILE")) == 0;
}

CaFile *ca_file_open(Loop *loop, const char *path, LoopFunc ended, void *data)
{
    CaFile *file = g_new(CaFile, 1);

    *file = (CaFile){ .path = g_strdup(path), .loop = loop, .ended = ended, .data = data };
    file->title = g_strdup_printf("\"%s\"%s", path,
                                  ca_file_is_from_environment(file) ? " (from SSL_CERT_FILE)" : "");
    file->roots = g_string_new(NULL);
    file->cancellable = g_cancellable_new();
    start_reader(file);
    return file;
}

void ca_file_retry(CaFile *file)
{
    if (!file->reader && file->error && g_file_test(file->path, G_FILE_TEST_IS_REGULAR))
        start_reader(file);
}

void ca_file_free(CaFile *file)
{
    if (file->reader) {
        g_cancellable_cancel(file->cancellable);
        g_thread_join(file->reader);
        g_source_destroy(file->completion);
    }
    g_source_unref(file->completion);
    g_object_unref(file->cancellable);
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
    return file->reader != NULL;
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
