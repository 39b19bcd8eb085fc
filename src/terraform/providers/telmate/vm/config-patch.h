/* What a resource says of its VM, in Proxmox's terms; or the changes between two such.
 *
 * It goes down to single properties, so whatever it does not mention is left as it is. */
#pragma once

#include "terraform/providers/telmate/vm/vm-options.h"

typedef struct {
    char *text;      /* NULL: it is not to be set */
    char *path;      /* of the attribute that it comes from */
    bool initial;    /* only for a device that is being made */
    bool is_default; /* Proxmox does the same without it */
} SpecValue;

typedef struct {
    char *name;
    char *path;
    bool device;   /* it comes and goes as a whole, with a block */
    bool removed;  /* among changes: the device goes */
    GTree *values; /* of SpecValue, by property */
} SpecOption;

typedef struct {
    GTree *options;       /* of SpecOption, by name */
    GPtrArray *exclusive; /* kinds of device ("net") of which a clone keeps only those declared */
} Spec;

/* Stands in Spec.exclusive for every slot. */
#define ALL_SLOTS "@slots"

Spec *spec_new(void);
void spec_free(Spec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spec, spec_free)

SpecOption *spec_add_option(Spec *spec, const char *option, const char *path);
SpecValue *spec_set(Spec *spec, const char *option, const char *property, const char *text,
                    const char *path);

/* These take NULL, and give it for what is not there. */
const SpecOption *spec_option(const Spec *spec, const char *option);
const SpecValue *spec_value(const SpecOption *option, const char *property);
const char *spec_text(const SpecOption *option, const char *property);

/* What takes a VM from before to after. With no before, all of after. */
Spec *spec_changes(const Spec *before, const Spec *after);
/* Adds the removal of those devices among options that wanted excludes. */
void spec_add_removals(Spec *changes, const Spec *wanted, const Texts *options);
bool spec_is_empty(const Spec *spec);

/* Applies a change to an option's properties, and says whether that altered any. Unless explicit,
 * what Proxmox does by default is not added: that could cost a running VM a reboot. */
bool spec_merge(const SpecOption *change, Texts *properties, bool is_new, bool explicit);

/* The path of the attribute that the server's message is about, or NULL. parameter is the one that
 * the server named, or "". */
const char *spec_blame(const Spec *changes, const char *parameter, const char *message);
