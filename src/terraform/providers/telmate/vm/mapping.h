/* Where Proxmox stores an attribute. A row of a resource's table says so once, and both directions
 * follow from that: from a plan to a Spec, and from a VM's options to a state.
 *
 *     { "cores", &tf_int, TF_OPTIONAL, STORED("cores", .unset = "1") },
 *     { "type", &tf_string, TF_OPTIONAL, STORED("vga", "type") },
 *     { "nic", TF_BLOCK_LIST(nic_rows), TF_OPTIONAL, STORED("net", .key = "id") },
 *
 * and among nic_rows, whose option is their block's:
 *
 *     { "vlan", &tf_int, TF_OPTIONAL, PROPERTY("tag") },
 */
#pragma once

#include "terraform/plugin/call.h"
#include "terraform/providers/telmate/vm/config-patch.h"

typedef struct {
    char *(*encode)(const TfValue *value);
    /* text may be NULL; stored is what the state has. */
    TfValue *(*decode)(const char *text, const TfValue *stored);
} Codec;

typedef enum {
    STORED_EXPLICIT = 1 << 0,  /* written even where Proxmox would do the same without it */
    STORED_NOT_READ = 1 << 1,  /* the server does not tell, or the dialect reads it */
    STORED_NO_VIRTIO = 1 << 2, /* a drive's property that this bus lacks */
    STORED_NO_ATA = 1 << 3,    /* the same for IDE and SATA */
    STORED_STICKY = 1 << 4,    /* an empty value leaves the setting as it is */

    /* Of blocks. One with an option or a key stands for a device; others only group attributes. */
    STORED_IMPLIED = 1 << 5,   /* no block means one with the defaults */
    STORED_EXCLUSIVE = 1 << 6, /* a clone loses the devices of this kind that have no block */
    STORED_OPT_IN = 1 << 7,    /* a device that has no block gets none */
} StoredFlags;

typedef struct {
    const char *option;   /* NULL: that of the block */
    const char *property; /* NULL: the whole option */
    const char *unset;    /* what its absence means, if not "" or 0 */
    const char *initial;  /* for a new device, where a computed attribute is not set */
    const Codec *codec;
    unsigned flags;
    const char *key; /* of a block: the attribute whose value, after option, names its device */
} Stored;

#define STORED(...) .data = (&(const Stored){ .option = __VA_ARGS__ })
#define PROPERTY(...) .data = (&(const Stored){ .property = __VA_ARGS__ })
#define GROUP(...) .data = (&(const Stored){ .flags = __VA_ARGS__ })

/* One pass over a resource's value, in either direction. */
typedef struct {
    TfCall *call;
    Spec *spec;           /* to write */
    const Texts *options; /* to read */
} Mapping;

/* option is that of the enclosing device, or NULL. A value that Proxmox's syntax cannot carry, and
 * a device that is declared twice, are errors of the call. Unknown values are passed over. */
void stored_describe(const Mapping *mapping, const TfAttribute *rows, const TfValue *block,
                     const char *path, const char *option);
/* For what no row says; with the same checks. */
bool stored_add_drive(const Mapping *mapping, const char *slot, const char *kind, const char *path);
SpecValue *stored_set(const Mapping *mapping, const char *option, const char *property,
                      const char *text, const char *path);

void stored_read(const Mapping *mapping, const TfAttribute *rows, TfValue *block,
                 const char *option);
/* The same for one row's block, which only groups attributes. */
void stored_read_group(const Mapping *mapping, const TfAttribute *row, TfValue *parent,
                       const char *option);

void stored_set_defaults(const TfAttribute *rows, TfValue *block);
TfValue *stored_default_block(const TfAttribute *rows);
bool stored_is_default(const TfAttribute *row, const TfValue *value);
/* Whether the drive in that option, which may be NULL, can have the attribute. */
bool stored_applies(const Stored *stored, const char *option);
/* Warns of each attribute that the block sets and the drive in that slot cannot have. */
void stored_warn_of_unfit(TfCall *call, const TfAttribute *rows, const TfValue *block,
                          const char *slot);
/* The option of a block of a row of devices; NULL if that is not known yet. */
char *stored_device_option(const Stored *stored, const TfValue *block);
