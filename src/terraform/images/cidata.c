/* Writes and reads cloud-init's image in memory, with libarchive. */
#include "terraform/images/cidata.h"

#include <archive.h>
#include <archive_entry.h>
#include <gio/gio.h>
#include <stdbool.h>

typedef struct archive Archive;
typedef struct archive_entry ArchiveEntry;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArchiveEntry, archive_entry_free)

enum {
    LABEL_OFFSET = 16 * 2048 + 40
};

static const char label[] = { 'c', 'i', 'd', 'a', 't', 'a' };

static void set_archive_error(GError **error, const char *verb, Archive *archive)
{
    const char *cause = archive_error_string(archive);

    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "Cannot %s the cloud-init image: %s.", verb,
                cause ? cause : "it is damaged");
}

static la_ssize_t append_bytes(Archive *archive, void *image, const void *data, size_t size)
{
    g_byte_array_append(image, data, size);
    return (la_ssize_t)size;
}

static bool write_file(Archive *archive, const CidataFile *file)
{
    g_autoptr(ArchiveEntry) entry = archive_entry_new();
    const char *text = file->text ? file->text : "";
    const size_t size = strlen(text);

    archive_entry_set_pathname(entry, file->name);
    archive_entry_set_mode(entry, AE_IFREG | 0444);
    archive_entry_set_size(entry, (la_int64_t)size);
    archive_entry_set_mtime(entry, g_get_real_time() / G_USEC_PER_SEC, 0);
    return archive_write_header(archive, entry) == ARCHIVE_OK &&
           archive_write_data(archive, text, size) == (la_ssize_t)size;
}

GBytes *cidata_write(const CidataFile *files, GError **error)
{
    g_autoptr(GByteArray) image = g_byte_array_new();
    g_autoptr(Archive) archive = archive_write_new();

    /* The image has no padding, which only real CD drives need, and which would be most of its
     * size. */
    bool written = archive_write_set_format_iso9660(archive) == ARCHIVE_OK &&
                   archive_write_set_options(archive, "volume-id=cidata,joliet,rockridge,!pad") ==
                       ARCHIVE_OK &&
                   archive_write_open(archive, image, NULL, append_bytes, NULL) == ARCHIVE_OK;

    for (const CidataFile *file = files; written && file->name; file++)
        written = write_file(archive, file);
    if (!written || archive_write_close(archive) != ARCHIVE_OK) {
        set_archive_error(error, "write", archive);
        return NULL;
    }
    /* libarchive writes the label in upper case, which cloud-init takes only since 19.1. */
    memcpy(image->data + LABEL_OFFSET, label, sizeof label);
    return g_byte_array_free_to_bytes(g_steal_pointer(&image));
}

/* Returns the file's text, or NULL. In a damaged image files can overlap, so all of them together
 * may have no more than *room bytes. */
static char *read_file(Archive *archive, ArchiveEntry *entry, size_t *room)
{
    const la_int64_t size = archive_entry_size(entry);
    if (size < 0 || (guint64)size > *room)
        return NULL;
    *room -= size;

    g_autofree char *text = g_malloc0(size + 1);
    if (size > 0 && archive_read_data(archive, text, size) != size)
        return NULL;
    return g_steal_pointer(&text);
}

GHashTable *cidata_read(GBytes *image, GError **error)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(Archive) archive = archive_read_new();
    size_t room = g_bytes_get_size(image);
    ArchiveEntry *entry = NULL;

    archive_read_support_format_iso9660(archive);
    int status = archive_read_open_memory(archive, g_bytes_get_data(image, NULL), room);
    while (status == ARCHIVE_OK &&
           (status = archive_read_next_header(archive, &entry)) == ARCHIVE_OK) {
        if (archive_entry_filetype(entry) != AE_IFREG || !archive_entry_pathname(entry))
            continue;
        char *text = read_file(archive, entry, &room);
        if (!text)
            break;
        g_hash_table_insert(files, g_strdup(archive_entry_pathname(entry)), text);
    }
    if (status != ARCHIVE_EOF) {
        set_archive_error(error, "read", archive);
        return NULL;
    }
    return g_steal_pointer(&files);
}
