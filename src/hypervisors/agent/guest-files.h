/* Access to the guest's files, for code that draws a conclusion from several of them.
 *
 * Reading a file is asynchronous, but such code is much clearer if it is written straight through.
 * So guest_file() never blocks. A file that has not been read yet seems to be missing, and its path
 * is noted in `wanted`. look.c then throws the conclusion away, reads that file, and runs the code
 * again. This repeats until the code has asked only for files that are known.
 *
 * Code that changes lasting state must therefore first check that `wanted` is NULL. */
#pragma once

#include <glib.h>

typedef struct {
    GHashTable *known;  /* maps a path to its text, or to NULL if there is no such file */
    const char *wanted; /* the first path that was asked for and is not known */
} GuestFiles;

/* Returns the file's text, or NULL if it is missing or has not been read yet. path must be a string
 * constant. */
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
