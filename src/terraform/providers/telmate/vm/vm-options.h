/* Parses and prints a VM's options. An option is one line of its configuration, such as "net0:
 * virtio=BC:24:11:2E:06:6F,bridge=vmbr0", and the parts between the commas are its properties.
 *
 * A name that starts with '@' is this provider's own, and is never sent. Such an option holds a
 * fact that Proxmox keeps outside the configuration, and such a property is derived from a drive's
 * text. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define OPTION_RUNNING "@running"
#define OPTION_POOL "@pool"
#define OPTION_HA "@ha" /* with the properties state and group */

#define DRIVE_KIND "@kind"
#define DRIVE_VOLUME "@volume"   /* STORAGE:PATH, a device, "none" or "cdrom" */
#define DRIVE_STORAGE "@storage" /* "" for a device of the host */
#define DRIVE_PATH "@path"
#define DRIVE_FORMAT "@format"
#define DRIVE_SIZE "@size"

#define KIND_DISK "disk"
#define KIND_CDROM "cdrom"
#define KIND_CLOUD_INIT "cloudinit"
#define KIND_IGNORED "ignore"

/* The property that stands for the whole text of an option. */
#define WHOLE ""

#define GIB (INT64_C(1) << 30)

/* A map of strings, sorted by name. It holds the options of a VM, or the properties of an
 * option. */
typedef GTree StringMap;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StringMap, g_tree_unref)

StringMap *string_map_new(void);
/* Gives NULL if the name is absent, or if the map is NULL. */
const char *string_map_get(const StringMap *map, const char *name);
/* A text of NULL removes the name. */
void string_map_set(StringMap *map, const char *name, const char *text);

/* Runs over any GTree, which may be NULL. */
#define FOR_EACH_NODE(node, tree) \
    for (GTreeNode *node = (tree) ? g_tree_node_first((GTree *)(tree)) : NULL; node; \
         node = g_tree_node_next(node))

/* Orders names so that net2 comes before net10. */
int option_compare(const void *a, const void *b, void *unused);

typedef struct {
    const char *name;
    int slots;
} DriveBus;

/* The buses that drives attach to, followed by a row of zeros. */
extern const DriveBus drive_buses[];

/* Tells whether the option is ideN, sataN, scsiN or virtioN, with an N that Proxmox allows. */
bool option_is_slot(const char *option);
/* Tells whether the option is a slot, the EFI disk or the TPM's state. */
bool option_is_drive(const char *option);
bool option_is_cloud_init(const char *option);

/* Parses an option into its properties, or gives NULL if the VM lacks it. */
StringMap *option_properties(const StringMap *options, const char *option);
char *option_get(const StringMap *options, const char *option, const char *property);
char *option_print(const char *option, const StringMap *properties);

/* Tells whether the option holds a drive of that kind, such as KIND_CDROM. */
bool drive_is(const StringMap *options, const char *option, const char *kind);
/* Gives the slot of the cloud-init drive, or NULL. */
const char *drive_find_cloud_init(const StringMap *options);

/* Gives the bytes in a size such as "32G" or "1.5T", or -1 if the text is no size. A number with no
 * suffix is multiplied by bare_unit. */
int64_t size_parse(const char *text, int64_t bare_unit);
/* Prints a size in the largest unit that leaves no fraction. */
char *size_print(int64_t bytes);
