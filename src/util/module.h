/* Modules: the parts of guestip that are loaded on demand, so that nobody pays for, or needs,
 * the libraries of a system that they do not use. Each is a file in the folder "guestip" beside
 * libguestip, and holds one table of functions. */
#pragma once

#include <glib.h>

typedef struct {
    const char *version; /* It stays first, because the rest is read only if it is our own. */
    const void *table;
} Module;

/* Defines the one symbol that a module exports. */
#define MODULE_EXPORT(table) \
    __attribute__((visibility("default"))) const Module guestip_module = { GUESTIP_VERSION, table }

/* Gives the table of the module `name`, or fails with REASON_UNSUPPORTED. For the message, `title`
 * is what users call the module, such as "libvirt back end", and `option` is the Meson option that
 * builds it. A module is never unloaded, since threads that it left blocked may still run its code.
 */
const void *module_load(const char *name, const char *title, const char *option, GError **error);
