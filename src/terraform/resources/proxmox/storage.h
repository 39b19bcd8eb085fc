/* Files on a node's storage: ISOs, images and snippets. */
#pragma once

#include "terraform/resources/proxmox/job.h"

typedef struct {
    const char *node;
    const char *storage;
    const char *content; /* "iso", "import", "snippets" and so on */
    const char *name;
} StorageFile;

/* STORAGE:CONTENT/NAME */
char *storage_volume(const StorageFile *file);
/* The NAME of such a volume, or "". */
const char *storage_volume_name(const char *volume);

/* *size is -1 if the file is certainly not there. */
bool storage_find(Job *job, const StorageFile *file, int64_t *size, GError **error);
/* For a file that was just stored: not finding it is an error. */
bool storage_confirm(Job *job, const StorageFile *file, int64_t *size, GError **error);
/* By the API where that takes the content, else by SSH. mode, in octal, may be NULL. */
bool storage_upload(Job *job, const StorageFile *file, const char *path, const char *mode,
                    GError **error);
bool storage_takes_by_api(const char *content);
/* Fails if the API would store it under another name, which the state would not know. */
bool storage_check_api_name(const StorageFile *file, GError **error);
/* A file that is gone already is no error. */
bool storage_delete(Job *job, const StorageFile *file, GError **error);

bool validate_file_name(const TfValue *value, GError **error);

/* The data of a resource that is one such file, for the two handlers below. */
typedef struct {
    StorageFile (*locate)(const TfValue *state);
    const char *size_attribute; /* which a refresh keeps current; may be NULL */
} FileResource;

bool file_resource_read(TfCall *call, GError **error);
bool file_resource_delete(TfCall *call, GError **error);
