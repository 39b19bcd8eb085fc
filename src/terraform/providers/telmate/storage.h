/* Files on a node's storage. */
#pragma once

#include "terraform/providers/telmate/api-context.h"

typedef struct {
    const char *node;
    const char *storage;
    const char *content; /* such as "iso" */
    const char *name;
} StorageFile;

/* STORAGE:CONTENT/NAME */
char *storage_volume(const StorageFile *file);
/* The NAME of such a volume, or "". */
const char *storage_volume_name(const char *volume);

/* *size is -1 if the file is certainly not there. */
bool storage_find(Job *job, const StorageFile *file, int64_t *size, GError **error);
bool storage_upload(Job *job, const StorageFile *file, const char *local, GError **error);
/* A file that is gone already is no error. */
bool storage_delete(Job *job, const StorageFile *file, GError **error);

bool validate_file_name(const TfValue *value, GError **error);

/* The data of a resource that is one such file, for the two handlers below. */
typedef struct {
    StorageFile (*locate)(const TfValue *state);
} FileResource;

bool file_resource_read(TfCall *call, GError **error);
bool file_resource_delete(TfCall *call, GError **error);
