/* What a back end saw of one VM in one look. It holds facts, and no opinion on them. */
#pragma once

#include "util/address.h"
#include "util/mac.h"

/* What a look is about. The sources of addresses stand in their order of precedence. */
typedef enum {
    TOPIC_MACHINE,
    TOPIC_AGENT, /* whatever lists the guest's interfaces from inside: also Tools, a container */
    TOPIC_WIRE,
    TOPIC_LEASE,
    TOPIC_NEIGHBOUR,
    TOPIC_ROUTES,
    TOPIC_CLOUD_INIT,
    TOPIC_BOOT_ID,
    TOPIC_KEY_RENEWAL, /* an observation means that cloud-init will not replace the host keys now */
    TOPIC_HOST_KEYS,
} Topic;

enum {
    FIRST_SOURCE = TOPIC_AGENT,
    LAST_SOURCE = TOPIC_NEIGHBOUR,
    N_TOPICS = TOPIC_HOST_KEYS + 1,
};

typedef unsigned TopicSet;
#define TOPIC_BIT(topic) (1U << (topic))
#define ALL_TOPICS (TOPIC_BIT(N_TOPICS) - 1)
#define ALL_SOURCES (TOPIC_BIT(LAST_SOURCE + 1) - TOPIC_BIT(FIRST_SOURCE))
#define AGENT_TOPICS \
    (TOPIC_BIT(TOPIC_AGENT) | TOPIC_BIT(TOPIC_ROUTES) | TOPIC_BIT(TOPIC_CLOUD_INIT) | \
     TOPIC_BIT(TOPIC_BOOT_ID) | TOPIC_BIT(TOPIC_KEY_RENEWAL) | TOPIC_BIT(TOPIC_HOST_KEYS))

typedef enum {
    VM_STATE_UNKNOWN,
    VM_STATE_RUNNING,
    VM_STATE_PAUSED, /* also asleep, or stopped by an I/O error: it may go on by itself */
    VM_STATE_OFF,
} VmState;

/* What lies between a NIC and the host that guestip runs on. */
typedef enum {
    REACH_DIRECT,     /* nothing that we know of */
    REACH_USER_NAT,   /* QEMU's user-mode NAT, which nothing outside gets through */
    REACH_REMOTE_NAT, /* a NAT or isolated network of a hypervisor on another host */
    REACH_MACVTAP,    /* macvtap on this host, which bypasses the host itself */
} Reach;

/* A range of TCP ports on this host that lead to a guest behind user-mode NAT. */
typedef struct {
    Address host_address; /* of FAMILY_EITHER if the ports are open on every address */
    int host_port;
    int guest_port; /* 0 if these ports are an exception to the other ranges */
    int n_ports;
} PortForward;

/* A network card, as the hypervisor lists it. */
typedef struct {
    int index;
    Mac mac;
    bool link_down;
    Reach reach;
    GArray *declared; /* of Address: what the hypervisor's settings give it */
    GArray *forwards; /* of PortForward */
} Nic;

/* How far the source vouches for an address. The first three count, the best first. */
typedef enum {
    VALIDITY_CURRENT,      /* the guest itself has shown that it holds the address */
    VALIDITY_PRESUMED,     /* it is from this boot, but the guest cannot be made to show it */
    VALIDITY_UNDATED,      /* nor does anything tell whether it is from this boot */
    VALIDITY_UNPROVEN,     /* the guest has yet to show it */
    VALIDITY_FIRMWARE,     /* the firmware took it, in order to boot from the network */
    VALIDITY_STALE,        /* left by an earlier boot, or an earlier VM with this MAC */
    VALIDITY_SUPERSEDED,   /* the MAC has a newer lease */
    VALIDITY_TENTATIVE,    /* its check for duplicates has not ended */
    VALIDITY_DUPLICATE,    /* that check failed, or the guest calls it invalid */
    VALIDITY_UNCUSTOMIZED, /* a pending guest customization may yet replace it */
    VALIDITY_PROXIED,      /* the guest answers for it on behalf of another machine */
} AddressValidity;

static inline bool validity_counts(AddressValidity validity)
{
    return validity <= VALIDITY_UNDATED;
}

typedef struct {
    Address address;
    AddressValidity validity;
} SeenAddress;

/* An interface inside the guest. A source outside it gives one for each MAC, with no name. */
typedef struct {
    char *name; /* valid UTF-8, or NULL */
    bool has_mac;
    Mac mac;
    GArray *addresses; /* of SeenAddress: unfiltered, as reported */
} Interface;

/* A default route. It names its interface by name, or by MAC where the source has no names. */
typedef struct {
    Family family;
    char *interface;
    Mac mac;
} Gateway;

/* Shared and unchanging once the back end has handed it over. */
typedef struct {
    /* TOPIC_MACHINE */
    VmState state;
    GPtrArray *nics;        /* of Nic, by rising index; empty with no hypervisor */
    char *jump_host;        /* "[USER@]HOST[:PORT]", where SSH reaches the hypervisor; else NULL */
    bool announces_reboots; /* the back end hears of every reboot, even one from inside the guest */

    GPtrArray *interfaces; /* of Interface: the sources */
    GPtrArray *gateways;   /* of Gateway: TOPIC_ROUTES */
    char *boot_id;         /* TOPIC_BOOT_ID: text that the guest makes anew at each boot */
    char **host_keys;      /* TOPIC_HOST_KEYS: at least one, each "TYPE BASE64" */

    /* TOPIC_AGENT: by the busiest interface, or 0 if unknown. observation_equal() ignores it. */
    uint64_t packets_sent;

    /* Sentences. Warnings go with any result that rests on this look. Notes help to explain a VM
     * that is not ready, such as how to start it, or why this source may never see it. */
    GPtrArray *warnings;
    GPtrArray *notes;
} Observation;

/* All its arrays exist, and are empty. */
Observation *observation_new(void);
Observation *observation_ref(Observation *observation);
void observation_unref(void *observation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Observation, observation_unref)

/* Keeps the NICs in the order of their indexes. */
Nic *observation_add_nic(Observation *observation, int index, const Mac *mac);

/* name and mac may be NULL. Bad UTF-8 in the name is repaired. */
Interface *observation_add_interface(Observation *observation, const char *name, const Mac *mac);
void interface_add_address(Interface *interface, const Address *address, AddressValidity validity);

/* One of interface and mac is NULL. */
void observation_add_gateway(Observation *observation, Family family, const char *interface,
                             const Mac *mac);

void observation_add_warning(Observation *observation, const char *format, ...) G_GNUC_PRINTF(2, 3);
void observation_add_note(Observation *observation, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Fails with REASON_BAD_REPLY if there are too many interfaces or addresses. */
bool observation_check_limits(const Observation *observation, GError **error);

bool observation_equal(const Observation *a, const Observation *b);
bool lists_equal(const GPtrArray *a, const GPtrArray *b, GEqualFunc items_equal);

/* Each ends with NULL, or is NULL. */
bool string_lists_equal(char *const *a, char *const *b);

/* "agent", "lease" and so on. */
const char *topic_name(Topic topic);

/* "running", "paused" or "off"; NULL if unknown. */
const char *vm_state_name(VmState state);
