/* A record holds what vSphere has said about one VM. Updates change it one property at a time. */
#pragma once

#include "core/observation.h"
#include "hypervisors/vsphere/soap.h"

/* A network card among the VM's virtual devices. */
typedef struct {
    int key;
    Mac mac; /* zero until it is generated */
    bool connected;
} VsphereEthernetCard;

/* A NIC as VMware Tools reports it, in the property guest.net. */
typedef struct {
    Mac mac; /* zero if it has none */
    int card_key;
    bool connected;
    GArray *addresses; /* of SeenAddress */
} VsphereToolsNic;

typedef struct {
    Family family;
    bool has_gateway;
    Address gateway;
    int device; /* an index into Tools' list of NICs, or -1 */
} VsphereDefaultRoute;

/* Why the addresses that vSphere holds may be older than the guest's. */
typedef enum {
    NOT_STALE,
    STALE_EARLIER_BOOT,         /* they were reported before Tools last stopped */
    STALE_BEFORE_CUSTOMIZATION, /* they were reported before a customization ended */
    STALE_STATUS_LAGS, /* a customization's package has come, but its status has not followed */
} VsphereStaleness;

/* Each string is NULL while its property is unset. */
typedef struct {
    char *id;

    /* The summary, which every VM has. */
    char *name; /* decoded */
    char *bios_uuid;
    char *instance_uuid;
    char *is_template;
    char *power_state;

    /* The details, which only a followed VM has. */
    bool followed; /* the details have been asked for */
    bool detailed; /* the details have come */
    char *connection_state;
    char *boot_time;
    char *tools_status;
    char *primary_address;
    char *customization_package;
    char *customization_status;
    char *customization_end;
    GArray *cards;  /* of VsphereEthernetCard, by rising key */
    GArray *nics;   /* of VsphereToolsNic */
    GArray *routes; /* of VsphereDefaultRoute */

    VsphereStaleness staleness;
    int64_t stale_for;   /* how long Tools must run before unchanged addresses count again */
    int64_t stale_until; /* when that time ends, or 0 until Tools runs */
    GError *refusal;     /* a property was withheld from this user */
    unsigned over_limit; /* a bit for each property whose value was too large to read */
    char *limit_passed;  /* the limit that the latest such value passed */
} VsphereVmRecord;

typedef enum {
    PROPERTIES_SUMMARY = 1 << 0,
    PROPERTIES_DETAILS = 1 << 1,
    PROPERTIES_SINCE_7_0_2 = 1 << 2,
} VspherePropertySet;

/* Appends a pathSet element for each property in those sets. */
void vsphere_record_add_paths(GString *xml, unsigned sets);

VsphereVmRecord *vsphere_record_new(const char *id);
void vsphere_record_free(void *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VsphereVmRecord, vsphere_record_free)

/* The two ways in which Tools reports addresses. */
typedef enum {
    REPORT_PRIMARY = 1 << 0,
    REPORT_NICS = 1 << 1,
} VsphereAddressReport;

/* Applies the new values in an ObjectUpdate, and gives the set of VsphereAddressReport values among
 * them. */
unsigned vsphere_record_apply_changes(VsphereVmRecord *record, const xmlNode *update);

/* Clears the properties that an ObjectUpdate says could not be read. Fails with a VSPHERE_FAULT if
 * the cause is that the session has ended. */
bool vsphere_record_apply_missing(VsphereVmRecord *record, const xmlNode *update, GError **error);

/* Fails with REASON_BAD_REPLY while the value of one of its properties is too large to read. */
bool vsphere_record_check_limits(const VsphereVmRecord *record, GError **error);

/* Whether Tools lists that address on a NIC. */
bool vsphere_record_lists_address(const VsphereVmRecord *record, const Address *address);

VmState vsphere_record_state(const VsphereVmRecord *record);
bool vsphere_record_is_template(const VsphereVmRecord *record);

/* Whether vCenter is in touch with the VM's host, and the host with the VM's files. */
bool vsphere_record_is_connected(const VsphereVmRecord *record);

/* Tells whether the VM is on and Tools runs in it. Otherwise its guest.* properties may be old. */
bool vsphere_record_is_reporting(const VsphereVmRecord *record);
