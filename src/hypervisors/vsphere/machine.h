/* What vSphere has said of one VM, kept up to date property by property. */
#pragma once

#include "core/observation.h"
#include "hypervisors/vsphere/soap.h"

typedef struct {
    int key;
    Mac mac; /* zero until it is generated */
    bool connected;
} Card;

/* An entry of guest.net. */
typedef struct {
    Mac mac; /* zero if it has none */
    int card_key;
    bool connected;
    GArray *addresses; /* of SeenAddress */
} ToolsNic;

typedef struct {
    Family family;
    bool has_gateway;
    Address gateway;
    int device; /* a place in Tools' list of NICs, or -1 */
} DefaultRoute;

/* A text is NULL while its property is unset. */
typedef struct {
    char *id;

    /* The summary, which every VM has. */
    char *name; /* decoded */
    char *bios_uuid;
    char *instance_uuid;
    char *is_template;
    char *power_state;

    /* The details, which only a followed VM has. */
    bool followed; /* they have been asked for */
    bool detailed; /* and have come */
    char *connection_state;
    char *boot_time;
    char *tools_status;
    char *primary_address;
    char *customization_package;
    char *customization_status;
    GArray *cards;  /* of Card, by rising key */
    GArray *nics;   /* of ToolsNic */
    GArray *routes; /* of DefaultRoute */

    bool leftover;          /* the addresses were reported before Tools last stopped */
    int64_t leftover_until; /* when Tools' silence will have confirmed them; 0 if not yet known */
    GError *refusal;        /* a property was withheld from this user */
} Machine;

typedef enum {
    PROPERTIES_SUMMARY = 1 << 0,
    PROPERTIES_DETAILS = 1 << 1,
    PROPERTIES_SINCE_7_0_2 = 1 << 2,
} PropertySet;

/* Appends a pathSet element for each property in those sets. */
void machine_add_paths(GString *xml, unsigned sets);

Machine *machine_new(const char *id);
void machine_free(void *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)

/* Applies an ObjectUpdate. Fails with a FAULT_ERROR if it says that the session has ended. */
bool machine_apply(Machine *machine, const xmlNode *update, GError **error);

/* To call after each update, and whenever leftover_until may have passed. */
void machine_age_leftover(Machine *machine, int64_t now);

VmState machine_state(const Machine *machine);
bool machine_is_template(const Machine *machine);

/* Whether vCenter is in touch with the VM's host, and the host with the VM's files. */
bool machine_is_connected(const Machine *machine);

/* Whether the VM is on and Tools runs in it, without which its guest properties may be old. */
bool machine_is_reporting(const Machine *machine);
