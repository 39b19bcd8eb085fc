/* Writes and reads the CD image from which cloud-init's NoCloud data source takes a guest's
 * settings. It is an ISO 9660 image with the label "cidata". */
#pragma once

#include <glib.h>

/* A list of these ends with a row of zeros. */
typedef struct {
    const char *name; /* such as "user-data" */
    const char *text; /* NULL makes an empty file */
} CidataFile;

GBytes *cidata_write(const CidataFile *files, GError **error);

/* Returns a table from the name of each file in the image to its text. */
GHashTable *cidata_read(GBytes *image, GError **error);
