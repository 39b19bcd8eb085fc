/* Finds terraform-provider-guestip, the program that the launchers start, and asks it for
 * schemas. */
#pragma once

#include "util/json-input.h"

#define PROVIDER_PROGRAM "terraform-provider-guestip"

typedef struct {
    char *path;
    bool needs_link; /* a launcher will find it only through a link in the project */
} ProviderProgram;

/* Finds the program that GUESTIP_TERRAFORM_PROVIDER or PATH names, and otherwise the one that
 * was installed with this command. */
bool provider_program_find(ProviderProgram *program, GError **error);
void provider_program_clear(ProviderProgram *program);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProviderProgram, provider_program_clear)

/* Runs the program with --schema, and returns the schema of its provider `type`, such as
 * "libvirt". */
json_object *provider_program_get_schema(const ProviderProgram *program, const char *type,
                                         GError **error);
