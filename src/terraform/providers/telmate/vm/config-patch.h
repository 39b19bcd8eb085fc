/* A patch is a part of a VM's configuration, in Proxmox's terms. It holds either all that a
 * resource says about its VM, or the difference between two such patches.
 *
 * A patch names single properties, such as the tag of net0, and whatever it does not name stays as
 * it is. So an update keeps the settings that were made outside Terraform. */
#pragma once

#include "terraform/providers/telmate/vm/vm-options.h"

/* The wanted value of one property. */
typedef struct {
    char *text;      /* NULL if the property is to be absent */
    char *path;      /* the attribute that the value comes from, for errors */
    bool initial;    /* the value is only for a new device, and an existing one keeps its own */
    bool is_default; /* Proxmox does the same if the property is absent */
} PatchValue;

typedef struct {
    char *name;
    char *path;
    bool device;   /* the option stands for a block, and is deleted with it */
    bool removed;  /* in a difference: the device is to be deleted */
    GTree *values; /* of PatchValue, by property */
} PatchOption;

typedef struct {
    GTree *options; /* of PatchOption, by name */
} ConfigPatch;

ConfigPatch *patch_new(void);
void patch_free(ConfigPatch *patch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ConfigPatch, patch_free)

/* Gives the patch's entry for an option, and adds it if it is missing. */
PatchOption *patch_add_option(ConfigPatch *patch, const char *option, const char *path);
PatchValue *patch_set(ConfigPatch *patch, const char *option, const char *property,
                      const char *text, const char *path);

/* Each of these accepts NULL as its first argument, and gives NULL if there is no such entry. */
const PatchOption *patch_option(const ConfigPatch *patch, const char *option);
const PatchValue *patch_value(const PatchOption *option, const char *property);
const char *patch_text(const PatchOption *option, const char *property);

/* Gives the changes that take a VM from before to after. If before is NULL, that is all of
 * after. */
ConfigPatch *patch_diff(const ConfigPatch *before, const ConfigPatch *after);
/* Adds to changes the removal of each drive, NIC, serial port and USB device in options that wanted
 * lacks. As with Telmate's provider, a clone keeps only those that are declared. */
void patch_add_removals(ConfigPatch *changes, const ConfigPatch *wanted, const StringMap *options);
bool patch_is_empty(const ConfigPatch *patch);

/* Applies a change to the properties of an option, and tells whether any differs now. is_new says
 * that the option did not exist. Unless explicit is set, an absent property is not given its
 * default value, because even that change can make a running VM need a restart. */
bool patch_merge(const PatchOption *change, StringMap *properties, bool is_new, bool explicit);

/* Gives the path of the attribute that a server's error message is about, or NULL. parameter is the
 * one that the server refused, or "". */
const char *patch_find_error_path(const ConfigPatch *changes, const char *parameter,
                                  const char *message);
