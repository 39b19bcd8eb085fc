/* Locates Terraform's data folder for the project, which is usually `.terraform`. */
#pragma once

#include <glib.h>

/* The path may be relative, since Terraform starts a provider in the project's folder. */
static inline const char *data_folder(void)
{
    const char *folder = g_getenv("TF_DATA_DIR");

    return folder && *folder ? folder : ".terraform";
}
