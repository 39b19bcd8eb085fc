/* Reading a CA file without blocking, since it may be a pipe, as with "--ca-file <(command)". */
#pragma once

#include "loop/loop.h"

typedef struct CaFile CaFile;

/* Reads what it can at once. If that leaves the file pending, ended is called when it no longer is.
 */
CaFile *ca_file_open(Loop *loop, const char *path, LoopFunc ended, void *data);
void ca_file_free(CaFile *file);

/* Reads a regular file again if it was unusable, since the user may have repaired it. */
void ca_file_retry(CaFile *file);

const char *ca_file_path(const CaFile *file);
bool ca_file_is_from_environment(const CaFile *file);

/* For messages: the quoted path, and where it came from. */
const char *ca_file_title(const CaFile *file);

bool ca_file_is_pending(const CaFile *file);

/* Whether it has many certificates, and libcurl would find the same ones by reading it itself. */
bool ca_file_is_plain_bundle(const CaFile *file);

/* Its certificates, as clean PEM. Fails with REASON_UNTRUSTED if it is unusable, and with a
 * PASSING_ERROR while it is pending. */
const GString *ca_file_roots(const CaFile *file, GError **error);
