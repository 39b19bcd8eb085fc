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

/* Why the addresses that vSphere holds may be older than the guest's. */
typedef enum {
    DOUBT_NONE,
    DOUBT_EARLIER_BOOT,         /* they were reported before Tools last stopped */
    DOUBT_BEFORE_CUSTOMIZATION, /* they were reported before a customization ended */
    DOUBT_STATUS_LAGS, /* a customization's package has come, but its status has not followed */
} Doubt;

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
    char *customization_end;
    GArray *cards;  /* of Card, by rising key */
    GArray *nics;   /* of ToolsNic */
    GArray *routes; /* of DefaultRoute */

    Doubt doubt;
    int64_t doubt_lasts; /* for how long Tools must run before its silence confirms them */
    int64_t doubt_ends;  /* when it will have; 0 if not yet known */
    GError *refusal;     /* a property was withheld from this user */
    unsigned over_limit; /* a bit for each property whose value was too large to read */
    char *limit_passed;  /* by the latest of those */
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

/* Fails with REASON_BAD_REPLY while the value of one of its properties is too large to read. */
bool machine_check_limits(const Machine *machine, GError **error);

/* Whether Tools lists that address on a NIC. */
bool machine_lists_address(const Machine *machine, const Address *address);

VmState machine_state(const Machine *machine);
bool machine_is_template(const Machine *machine);

/* Whether vCenter is in touch with the VM's host, and the host with the VM's files. */
bool machine_is_connected(const Machine *machine);

/* Whether the VM is on and Tools runs in it, without which its guest properties may be old. */
bool machine_is_reporting(const Machine *machine);
