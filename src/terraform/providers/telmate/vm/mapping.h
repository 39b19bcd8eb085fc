/* Maps an attribute to the option in which Proxmox stores it. The attribute's row in the schema
 * says so once, and both directions follow from that: from a plan to a ConfigPatch, and from a VM's
 * options to a state.
 *
 *     { "cores", &tf_int, TF_OPTIONAL, OPTION("cores", .unset = "1") },
 *     { "agent", &tf_int, TF_OPTIONAL, OPTION("agent", "enabled") },
 *     { "network", TF_BLOCK_LIST(nic_rows), TF_OPTIONAL,
 *       OPTION("net", .flags = MAPPING_NUMBERED) },
 *
 * A block with an option stands for a device, and its rows name properties of that option:
 *
 *     { "tag", &tf_int, TF_OPTIONAL, PROPERTY("tag") }, */
#pragma once

#include "terraform/plugin/call.h"
#include "terraform/providers/telmate/vm/config-patch.h"

/* Converts an attribute whose form differs from that of Proxmox's text. */
typedef struct {
    char *(*encode)(const TfValue *value);
    TfValue *(*decode)(const char *text); /* text is NULL if the VM lacks the setting */
} AttributeCodec;

typedef enum {
    MAPPING_EXPLICIT = 1 << 0,      /* The value is written even if it is Proxmox's default. */
    MAPPING_NOT_READ = 1 << 1,      /* The server hides it, or vm-attributes.c reads it. */
    MAPPING_NO_VIRTIO = 1 << 2,     /* A VirtIO drive has no such property. */
    MAPPING_NO_ATA = 1 << 3,        /* An IDE or SATA drive has no such property. */
    MAPPING_KEEP_IF_EMPTY = 1 << 4, /* An empty value leaves the setting as it is. */
    MAPPING_NUMBERED = 1 << 5,      /* A block's `id` follows the option's name, as in "net0". */
    MAPPING_OPT_IN = 1 << 6,        /* A refresh adds no block if the state has none. */
} MappingFlags;

typedef struct {
    const char *option;   /* NULL for the option of the enclosing block */
    const char *property; /* NULL for the whole text of the option */
    const char *unset;    /* what Proxmox assumes if it is absent, unless that is "" or 0 */
    const char *initial;  /* what a new device gets if the attribute is computed and not set */
    const AttributeCodec *codec;
    unsigned flags;
} OptionMapping;

#define OPTION(...) .data = (&(const OptionMapping){ .option = __VA_ARGS__ })
#define PROPERTY(...) .data = (&(const OptionMapping){ .property = __VA_ARGS__ })

/* Marks a block, such as `cpu`, whose rows name options of their own. Leaving the block out means
 * the same as a block with all its defaults. Read it with mapping_read_group(). */
#define GROUP_OF_OPTIONS .data = (&(const OptionMapping){ .flags = MAPPING_NOT_READ })

/* What one conversion works on. It either writes the patch or reads the options. */
typedef struct {
    TfCall *call;
    ConfigPatch *patch;
    const StringMap *options;
} Conversion;

/* Adds the mapped attributes of a block to the patch. path is the block's, and option is that of
 * its device; both are NULL at the top. An unknown value leaves its setting alone. A value with a
 * comma inside an option, or a device that is declared twice, adds an error to the call. */
void mapping_to_patch(const Conversion *conversion, const TfAttribute *rows, const TfValue *block,
                      const char *path, const char *option);

/* These add a drive or a value that no row maps, with the same checks. */
bool mapping_add_drive(const Conversion *conversion, const char *slot, const char *kind,
                       const char *path);
PatchValue *mapping_set(const Conversion *conversion, const char *option, const char *property,
                        const char *text, const char *path);

/* Sets the mapped attributes of a block from the VM's options. */
void mapping_read(const Conversion *conversion, const TfAttribute *rows, TfValue *block,
                  const char *option);

/* Reads the block of a GROUP_OF_OPTIONS row. If parent has no such block, it gets one only if a
 * setting differs from its default. */
void mapping_read_group(const Conversion *conversion, const TfAttribute *row, TfValue *parent);

void mapping_set_defaults(const TfAttribute *rows, TfValue *block);
TfValue *mapping_default_block(const TfAttribute *rows);
bool mapping_is_default(const TfAttribute *row, const TfValue *value);

/* Tells whether the bus of a slot, such as "ide0", has the mapped property. NULL has them all. */
bool mapping_applies(const OptionMapping *mapping, const char *option);

/* Warns of each attribute that the block switches on, but that the slot's bus lacks. */
void mapping_warn_of_unsupported(TfCall *call, const TfAttribute *rows, const TfValue *block,
                                 const char *slot);

/* Gives the option that a device's block stands for, such as "net0", or NULL if its id is unknown.
 */
char *mapping_device_option(const OptionMapping *mapping, const TfValue *block);
