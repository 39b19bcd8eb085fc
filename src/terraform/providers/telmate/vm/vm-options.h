/* A VM's options as Proxmox writes them, and the properties inside them.
 *
 * A name that starts with '@' is ours: it is derived on reading, and never sent. As an option it is
 * a fact that Proxmox keeps outside the VM's configuration; as a property, a part of a drive. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define OPTION_RUNNING "@running"
#define OPTION_TEMPLATE "@template"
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

/* Texts by name, in the order of the names: a VM's options, or an option's properties. */
typedef GTree Texts;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Texts, g_tree_unref)

Texts *texts_new(void);
/* texts may be NULL. */
const char *texts_get(const Texts *texts, const char *name);
/* NULL removes it. */
void texts_set(Texts *texts, const char *name, const char *text);

/* Runs over any GTree, which may be NULL. */
#define FOR_EACH_NODE(node, tree) \
    for (GTreeNode *node = (tree) ? g_tree_node_first((GTree *)(tree)) : NULL; node; \
         node = g_tree_node_next(node))

/* Orders names so that net2 comes before net10. */
int option_compare(const void *a, const void *b, void *unused);

typedef struct {
    const char *name;
    int slots;
} Bus;

/* Ends with a row of zeros. */
extern const Bus buses[];

/* ideN, sataN, scsiN or virtioN, with an N that Proxmox has. */
bool option_is_slot(const char *option);
/* A slot, the EFI disk or the TPM's state. */
bool option_is_drive(const char *option);
bool option_is_cloud_init(const char *option);

/* NULL if the VM lacks the option. */
Texts *option_properties(const Texts *options, const char *option);
char *option_get(const Texts *options, const char *option, const char *property);
char *option_print(const char *option, const Texts *properties);

bool drive_is(const Texts *options, const char *option, const char *kind);
/* The slot of the cloud-init drive, or NULL. */
const char *drive_find_cloud_init(const Texts *options);

/* Reads "32G", "512M" or "1.5T" as bytes; a bare number counts in bare_unit. -1 if it is none. */
int64_t size_parse(const char *text, int64_t bare_unit);
/* In the largest unit that leaves no fraction. */
char *size_print(int64_t bytes);
