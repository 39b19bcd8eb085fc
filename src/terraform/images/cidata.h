/* The ISO 9660 image, labelled "cidata", from which cloud-init's NoCloud source reads. */
#pragma once

#include <glib.h>

/* A list of these ends with a row of zeros. */
typedef struct {
    const char *name; /* such as "user-data" */
    const char *text; /* NULL makes an empty file */
} CidataFile;

GBytes *cidata_write(const CidataFile *files, GError **error);

/* The text of each file in the image, by its name. */
GHashTable *cidata_read(GBytes *image, GError **error);
