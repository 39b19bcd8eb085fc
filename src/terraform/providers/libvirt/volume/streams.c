/* Uploads and downloads of volumes. An upload holds one chunk in memory, however big the image. */
#include "terraform/providers/libvirt/volume/streams.h"

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/volume/download.h"
#include "terraform/providers/libvirt/volume/image-source.h"
#include "terraform/providers/libvirt/volume/lookup.h"
#include "terraform/providers/libvirt/volume/managed-volume.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(virStream, virStreamFree)

enum {
    /* The most that every version of libvirt takes in one message. */
    CHUNK_SIZE = 262120,
};

typedef struct {
    TfCall *call;
    virStoragePool *pool;
    virStorageVol *volume;
    virStream *stream;
    GByteArray *pending; /* bytes gathered for the next message, which costs more than the copy */
    uint64_t sent;       /* how many bytes came before those */
} Upload;

/* Ends the transfer from a callback of the sink, which has reported its failure to the call
 * already. */
static bool stop_transfer(GError **error)
{
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, "The upload failed.");
    return false;
}

static bool create_and_open(Upload *upload, xmlDoc *definition, GError **error)
{
    upload->volume = managed_volume_create(upload->call, upload->pool, definition, NULL);
    if (!upload->volume)
        return stop_transfer(error);

    g_autoptr(virStream) stream = virStreamNew(virStorageVolGetConnect(upload->volume), 0);
    if (!stream || virStorageVolUpload(upload->volume, stream, 0, 0, 0) < 0) {
        report_libvirt(upload->call, "pool", "start the upload");
        return stop_transfer(error);
    }
    upload->stream = g_steal_pointer(&stream);
    upload->pending = g_byte_array_sized_new(CHUNK_SIZE);
    return true;
}

/* The volume is created as raw, whatever it will hold, so that no header that libvirt writes can
 * survive the upload. libvirt finds the real format at the pool's next refresh. */
static bool begin_upload(int64_t size, void *data, GError **error)
{
    Upload *upload = data;
    g_autoptr(xmlDoc) definition = managed_volume_definition(upload->call, "raw", MAX(size, 0));

    return create_and_open(upload, definition, error);
}

static bool send_pending(const Upload *upload)
{
    const GByteArray *pending = upload->pending;

    for (size_t done = 0; done < pending->len;) {
        const int sent =
            virStreamSend(upload->stream, (const char *)pending->data + done, pending->len - done);
        if (sent < 0)
            return report_libvirt(upload->call, "pool", "write the volume");
        done += sent;
    }
    return true;
}

static bool continue_upload(const void *bytes, size_t size, void *data, GError **error)
{
    Upload *upload = data;

    for (size_t done = 0; done < size;) {
        if (g_cancellable_set_error_if_cancelled(upload->call->cancellable, error))
            return false;
        if (upload->pending->len == CHUNK_SIZE) {
            if (!send_pending(upload))
                return stop_transfer(error);
            upload->sent += CHUNK_SIZE;
            g_byte_array_set_size(upload->pending, 0);
        }

        const size_t part = MIN(size - done, CHUNK_SIZE - upload->pending->len);
        g_byte_array_append(upload->pending, (const guint8 *)bytes + done, part);
        done += part;
    }
    return true;
}

/* Returns at most `length` bytes of the volume. `length` must not be 0, which libvirt takes for
 * "all". A failure is reported unless `call` is NULL. */
static GBytes *read_part(TfCall *call, virStorageVol *volume, uint64_t offset, uint64_t length)
{
    g_autoptr(virStream) stream = virStreamNew(virStorageVolGetConnect(volume), 0);
    g_autoptr(GByteArray) contents = g_byte_array_new();
    g_autofree char *chunk = g_malloc(CHUNK_SIZE);
    int count = stream ? virStorageVolDownload(volume, stream, offset, length, 0) : -1;

    while (count >= 0 && (count = virStreamRecv(stream, chunk, CHUNK_SIZE)) > 0)
        g_byte_array_append(contents, (const guint8 *)chunk, count);
    if (count < 0 || virStreamFinish(stream) < 0) {
        if (call)
            report_libvirt(call, NULL, "read the volume");
        return NULL;
    }
    return g_byte_array_free_to_bytes(g_steal_pointer(&contents));
}

/* libvirt writes to the file after it has accepted the data, and reports success even if the last
 * writes have failed. It stops at the first failure, so reading back the end of the volume shows
 * whether everything arrived. */
static bool finish_upload(const Upload *upload)
{
    const GByteArray *last = upload->pending;

    if (virStreamFinish(upload->stream) < 0)
        return report_libvirt(upload->call, "pool", "write the volume");
    if (last->len == 0)
        return true;

    g_autoptr(GBytes) expected = g_bytes_new_static(last->data, last->len);
    g_autoptr(GBytes) found = read_part(upload->call, upload->volume, upload->sent, last->len);
    return (found && g_bytes_equal(found, expected)) ||
           tf_error(upload->call, "pool", "Cannot write the volume",
                    "Its end was lost. Most likely, the pool has no space left.");
}

/* Returns the finished volume, or deletes it and returns NULL. `error` is what ended the source
 * early, if anything did. */
static virStorageVol *end_upload(Upload *upload, const char *path, const GError *error)
{
    g_autoptr(virStorageVol) volume = upload->volume;
    g_autoptr(virStream) stream = upload->stream;
    G_GNUC_UNUSED g_autoptr(GByteArray) pending = upload->pending;
    TfCall *call = upload->call;

    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        tf_error(call, NULL, "Interrupted", "The upload was stopped before its end.");
    else if (error && !tf_failed(call))
        report_error(call, path, "Cannot read the image", error);

    if (!error && send_pending(upload)) {
        if (finish_upload(upload))
            return g_steal_pointer(&volume);
    } else if (stream) {
        virStreamAbort(stream);
    }
    if (volume)
        managed_volume_undo_create(call, volume);
    return NULL;
}

virStorageVol *streams_upload_source(TfCall *call, virStoragePool *pool, const char *source,
                                     const char *path)
{
    Upload upload = { .call = call, .pool = pool };
    const ByteSink sink = { begin_upload, continue_upload, &upload };
    g_autoptr(GError) error = NULL;

    image_source_copy(source, &sink, call->cancellable, &error);
    return end_upload(&upload, path, error);
}

virStorageVol *streams_upload_bytes(TfCall *call, virStoragePool *pool, xmlDoc *definition,
                                    GBytes *contents)
{
    Upload upload = { .call = call, .pool = pool };
    g_autoptr(GError) error = NULL;
    size_t size = 0;
    const void *bytes = g_bytes_get_data(contents, &size);

    if (create_and_open(&upload, definition, &error))
        continue_upload(bytes, size, &upload, &error);
    return end_upload(&upload, NULL, error);
}

bool streams_extend(TfCall *call, virStorageVol *volume, int64_t size)
{
    g_autoptr(virStream) stream = virStreamNew(virStorageVolGetConnect(volume), 0);

    if (!stream || virStorageVolUpload(volume, stream, size - 1, 1, 0) < 0 ||
        virStreamSend(stream, "", 1) != 1 || virStreamFinish(stream) < 0)
        return report_libvirt(call, "size", "grow the volume");

    g_autoptr(GBytes) end = read_part(call, volume, size - 1, 1);
    return (end && g_bytes_get_size(end) == 1) ||
           tf_error(call, "size", "Cannot grow the volume",
                    "Most likely, the pool has no space left.");
}

GBytes *streams_read_start(virStorageVol *volume, uint64_t length)
{
    return read_part(NULL, volume, 0, length);
}

GBytes *streams_download(TfCall *call, virStorageVol *volume)
{
    g_autoptr(GBytes) contents = read_part(call, volume, 0, MAX_FIRST_BOOT_BYTES + 1);

    if (contents && g_bytes_get_size(contents) > MAX_FIRST_BOOT_BYTES) {
        tf_error(call, NULL, "The volume is too big", "A %s holds at most %d MiB.",
                 call->resource->name, MAX_FIRST_BOOT_MIB);
        return NULL;
    }
    return g_steal_pointer(&contents);
}
