/* The guest's files, for code that judges by several of them.
 *
 * Such code is written straight through, as if reading never blocked. A file that has not been read
 * yet seems to be missing, and is noted as wanted; the caller then throws the judgement away, reads
 * that file, and has it judged again. */
#pragma once

#include <glib.h>

typedef struct {
    GHashTable *known;  /* a path to its text, or to NULL if there is no such file */
    const char *wanted; /* the first path that was asked for and is not known */
} GuestFiles;

/* path must be a constant. */
static inline const char *guest_file(GuestFiles *files, const char *path)
{
    if (!files->wanted && !g_hash_table_contains(files->known, path))
        files->wanted = path;
    return g_hash_table_lookup(files->known, path);
}

static inline const char *either_guest_file(GuestFiles *files, const char *path, const char *other)
{
    const char *text = guest_file(files, path);
    return text ? text : guest_file(files, other);
}

/* One of cloud-init's files about this boot. The BSDs keep them in /var/run. */
#define CLOUD_INIT_RUN_FILE(files, name) \
    either_guest_file(files, "/run/cloud-init/" name, "/var/run/cloud-init/" name)
