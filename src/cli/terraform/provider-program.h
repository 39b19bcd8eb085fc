/* Our own provider program, and the launcher that stands for it in a project. */
#pragma once

#include <glib.h>
#include <json.h>
#include <stdbool.h>

#define PROVIDER_PROGRAM "terraform-provider-guestip"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

typedef struct {
    char *path;
    bool needs_link; /* the launcher would not find it by itself */
} Provider;

/* Finds the program that the launcher would run, else the one that came with this command. */
bool provider_find(Provider *provider, GError **error);
void provider_clear(Provider *provider);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Provider, provider_clear)

/* Asks it for the schema of one of its providers. */
json_object *provider_get_schema(const Provider *provider, const char *type, GError **error);

/* The launcher's text, its file name, and the hash that a lock file has for it. */
extern const char launcher_text[];
char *launcher_name(const char *type);
char *launcher_hash(const char *type);
