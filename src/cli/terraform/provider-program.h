/* Our own provider program, which launchers start. */
#pragma once

#include <glib.h>
#include <json.h>
#include <stdbool.h>

#define PROVIDER_PROGRAM "terraform-provider-guestip"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

typedef struct {
    char *path;
    bool needs_link; /* the launcher would not find it by itself */
} ProviderProgram;

/* Finds the program that the launcher would run, else the one that came with this command. */
bool provider_program_find(ProviderProgram *program, GError **error);
void provider_program_clear(ProviderProgram *program);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProviderProgram, provider_program_clear)

/* Asks it for the schema of one of its providers. */
json_object *provider_program_get_schema(const ProviderProgram *program, const char *type,
                                         GError **error);
