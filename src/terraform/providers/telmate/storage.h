/* Finds, uploads and deletes ISO files on a storage of a Proxmox node. */
#pragma once

#include "terraform/providers/telmate/api-context.h"

typedef struct {
    const char *node;
    const char *storage;
    const char *name;
} StorageFile;

/* Gives the file's volume id, "STORAGE:iso/NAME". */
char *storage_volume(const StorageFile *file);
/* Gives the NAME in a volume id, or "" if it has none. */
const char *storage_volume_name(const char *volume);

/* Fails if the storage cannot be listed, so *exists is false only if the file is certainly
 * absent. */
bool storage_find(ApiContext *context, const StorageFile *file, bool *exists, GError **error);

/* Uploads the local file at that path, replacing any file of the same name. */
bool storage_upload(ApiContext *context, const StorageFile *file, const char *local,
                    GError **error);
/* A file that is gone already is no error. */
bool storage_delete(ApiContext *context, const StorageFile *file, GError **error);
