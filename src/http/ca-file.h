/* Reads the certificates in a CA file without blocking the loop. The file may be a pipe, such as
 * a shell's "<(command)". It may be PEM or DER, and up to 16 MiB. */
#pragma once

#include "loop/loop.h"

typedef struct CaFile CaFile;

/* Starts to read the file. It is pending until the loop calls ended, unless no thread could be
 * started. */
CaFile *ca_file_open(Loop *loop, const char *path, LoopFunc ended, void *data);
void ca_file_free(CaFile *file);

/* Reads a regular file again if it was unusable, since the user may have repaired it. */
void ca_file_retry(CaFile *file);

const char *ca_file_path(const CaFile *file);

/* Tells whether SSL_CERT_FILE names the file. Other programs set that, so the user may not know of
 * it. */
bool ca_file_is_from_environment(const CaFile *file);

/* Gives the quoted path for a message, and mentions SSL_CERT_FILE if that names it. */
const char *ca_file_title(const CaFile *file);

bool ca_file_is_pending(const CaFile *file);

/* Tells whether the file has many certificates, and libcurl would find the same ones by reading the
 * file itself. libcurl can then parse it once, instead of once for each connection. */
bool ca_file_is_plain_bundle(const CaFile *file);

/* Gives the certificates as clean PEM. Fails with REASON_UNTRUSTED if the file is unusable, and
 * with a PASSING_ERROR while it is pending. */
const GString *ca_file_roots(const CaFile *file, GError **error);
