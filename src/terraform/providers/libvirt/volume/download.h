/* Streams an http or https URL, on the calling thread. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>
#include <stdint.h>

/* Where a stream of bytes goes. A callback that fails ends the transfer with its error. */
typedef struct {
    /* This is called once, before the first write. The size is -1 if it is unknown. */
    bool (*begin)(int64_t size, void *data, GError **error);
    bool (*write)(const void *bytes, size_t size, void *data, GError **error);
    void *data;
} ByteSink;

/* Call it once, before any thread starts. */
void download_init(void);

/* Follows redirects, and tries up to three times while the server answers with a 5xx status. Error
 * messages show the URL without its credentials and query. */
bool download_url(const char *url, const ByteSink *sink, GCancellable *cancellable, GError **error);
