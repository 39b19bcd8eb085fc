/* An observation is what a back end saw of one VM in one look. A look is one question, such as
 * asking the agent for the guest's interfaces, and its topic says which. An observation holds only
 * facts: whether they make the VM ready is decided in verdict.h. */
#pragma once

#include "util/address.h"
#include "util/mac.h"

/* What a look is about. TOPIC_AGENT to TOPIC_NEIGHBOUR are the sources of addresses, and stand in
 * their order of precedence. */
typedef enum {
    TOPIC_MACHINE,   /* the VM's state and NICs, as the hypervisor lists them */
    TOPIC_AGENT,     /* the interfaces as the agent, VMware Tools or a container lists them */
    TOPIC_WIRE,      /* the ARP, NDP and DHCP frames that the VM's NICs send */
    TOPIC_LEASE,     /* the leases of the hypervisor's DHCP server */
    TOPIC_NEIGHBOUR, /* the host's ARP and NDP tables */
    TOPIC_ROUTES,
    TOPIC_CLOUD_INIT, /* the look fails until cloud-init has finished */
    TOPIC_BOOT_ID,
    TOPIC_KEY_RENEWAL, /* the look fails while cloud-init may yet replace the host keys */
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
    int guest_port; /* 0 if these ports are excluded from the other ranges */
    int n_ports;
} PortForward;

/* A network card, as the hypervisor lists it. */
typedef struct {
    int index;
    Mac mac;
    bool link_down;
    Reach reach;
    GArray *declared; /* of Address: static addresses and DHCP reservations in its settings */
    GArray *forwards; /* of PortForward */
} Nic;

/* How far a source can be believed about an address. Only the first three can be reported, and the
 * earlier is the better. */
typedef enum {
    VALIDITY_CURRENT,      /* the guest itself has shown that it holds the address */
    VALIDITY_PRESUMED,     /* it is from this boot, but the guest cannot be made to show it */
    VALIDITY_UNDATED,      /* it cannot be shown, and may be from an earlier boot */
    VALIDITY_UNPROVEN,     /* the guest has yet to show it */
    VALIDITY_FIRMWARE,     /* the firmware took it, in order to boot from the network */
    VALIDITY_STALE,        /* left by an earlier boot, or an earlier VM with this MAC */
    VALIDITY_SUPERSEDED,   /* the MAC has a newer lease */
    VALIDITY_TENTATIVE,    /* its check for duplicates has not ended */
    VALIDITY_DUPLICATE,    /* that check failed, or the guest calls it invalid */
    VALIDITY_UNCUSTOMIZED, /* a pending guest customization may yet replace it */
    VALIDITY_PROXIED,      /* the guest answers for it on behalf of another machine */
} AddressValidity;

/* Tells whether an address of that validity can be reported. */
static inline bool validity_counts(AddressValidity validity)
{
    return validity <= VALIDITY_UNDATED;
}

typedef struct {
    Address address;
    AddressValidity validity;
} SeenAddress;

/* An interface inside the guest. A source that watches from outside, such as the DHCP leases, gives
 * one nameless interface for each MAC. */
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

/* A look fills in only the members for its topic. Once the back end has handed an observation over,
 * it is shared and must not change. */
typedef struct {
    /* TOPIC_MACHINE */
    VmState state;
    GPtrArray *nics;        /* of Nic, by rising index; empty with no hypervisor */
    char *jump_host;        /* "[USER@]HOST[:PORT]", where SSH reaches the hypervisor; else NULL */
    bool announces_reboots; /* the back end hears of every reboot, even one from inside the guest */

    GPtrArray *interfaces; /* of Interface: each source of addresses */
    GPtrArray *gateways;   /* of Gateway: TOPIC_ROUTES */
    char *boot_id;         /* TOPIC_BOOT_ID: text that the guest makes anew at each boot */
    char **host_keys;      /* TOPIC_HOST_KEYS: at least one, each "TYPE BASE64" */

    /* TOPIC_AGENT: the packets that the busiest interface has sent, or 0 if that is unknown. It
     * changes all the time, so observation_equal() ignores it. */
    uint64_t packets_sent;

    /* These hold sentences. A warning is shown with any result that relies on this look. A note
     * helps to explain a VM that is not ready: it may say how to start the VM, or why this source
     * may never see it. */
    GPtrArray *warnings;
    GPtrArray *notes;
} Observation;

/* Returns an observation whose arrays all exist, and are empty. */
Observation *observation_new(void);
Observation *observation_ref(Observation *observation);
void observation_unref(void *observation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Observation, observation_unref)

/* Adds a NIC at its place in the order of indexes, and returns it for the caller to fill in. */
Nic *observation_add_nic(Observation *observation, int index, const Mac *mac);

/* Adds an interface with no address. name and mac may be NULL. Bad UTF-8 in the name is
 * repaired. */
Interface *observation_add_interface(Observation *observation, const char *name, const Mac *mac);
void interface_add_address(Interface *interface, const Address *address, AddressValidity validity);

/* Adds a default route. Give either the interface's name or its MAC, and NULL for the other. */
void observation_add_gateway(Observation *observation, Family family, const char *interface,
                             const Mac *mac);

void observation_add_warning(Observation *observation, const char *format, ...) G_GNUC_PRINTF(2, 3);
void observation_add_note(Observation *observation, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Fails with REASON_BAD_REPLY if there are too many interfaces or addresses. */
bool observation_check_limits(const Observation *observation, GError **error);

bool observation_equal(const Observation *a, const Observation *b);

/* Whether both list the same addresses with the same validities, where a current address is the
 * same as a presumed one. */
bool observation_has_same_addresses(const Observation *a, const Observation *b);

bool lists_equal(const GPtrArray *a, const GPtrArray *b, GEqualFunc items_equal);

/* Compares two NULL-terminated lists. A list that is itself NULL equals only another such. */
bool string_lists_equal(char *const *a, char *const *b);

/* Returns the name that users see, such as "agent" or "lease". */
const char *topic_name(Topic topic);

/* Returns "running", "paused" or "off", or NULL if the state is unknown. */
const char *vm_state_name(VmState state);
