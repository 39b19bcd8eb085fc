/* guestip: wait until a virtual machine has an address that its user can use.
 *
 * Describe what you want in a GuestipRequest, give it to a GuestipClient, and read a GuestipResult
 * for each VM:
 *
 *     GuestipClient *client = guestip_client_new(&error);
 *     GuestipRequest *request = guestip_request_new(GUESTIP_MODE_WAIT);
 *     guestip_request_add_target(request, "qemu:///system#web", &error);
 *     GuestipResults *results = guestip_client_wait(client, request, NULL, &error);
 *     const char *address = guestip_result_get_address(guestip_results_get(results, 0));
 *
 * Words. A target names the VMs to wait for. A NIC is a network card as the hypervisor lists it,
 * and an interface is a network device inside the guest. A rule describes one wanted address, in
 * blocks such as "10.0.0.0/8", "private" or "!link" that accept or reject addresses. A condition
 * selects NICs, and is met when one NIC has an address for each of its rules. A source is where
 * guestip learns an address, such as the guest's agent or a DHCP lease. If several addresses are
 * reported, the main address is the first that is not link-local. A refusal means that a server
 * denies access, or that guestip does not trust its certificate.
 *
 * Ownership. Arguments are copied. You free an error, and any returned object that is not const,
 * with its _free(), which accepts NULL. A string or object that is returned as const lives as long
 * as the object it came from, or for ever if there is none. Results, events and errors outlive
 * their wait and their client. No other pointer that you pass may be NULL, unless its function
 * says so.
 *
 * Errors. Only a call that takes an error can fail. It then returns false or NULL, changes nothing,
 * and overwrites *error unless error is NULL; a call that succeeds leaves *error alone. A VM that
 * is missing, off or late is no error: its result has a status and a reason.
 *
 * Threads. A client and a GuestipCancel may be used by any number of threads at once, and so may
 * any object through a const pointer. Everything else, and any _free(), is for one thread at a
 * time. A client does not survive fork(). The library never prints, never exits and installs no
 * signal handler; like GLib, on which it is built, it aborts when memory runs out.
 *
 * Text. Returned strings are valid UTF-8. Names come from guests and servers and can hold any
 * character: pass them through guestip_printable() on their way to a terminal. Messages and
 * warnings are printable already. No string holds a credential.
 *
 * Descriptors. Each wait takes one or two, and each "qga://" target one more. A program that waits
 * on hundreds of sockets should raise its limit on open files.
 *
 * Modules. The support for each hypervisor is loaded when a URI first needs it, from the folder
 * "guestip" beside the library. If it is missing, the result has the reason "unsupported".
 *
 * Compatibility. Later releases add functions and enumeration values, and change none. Expect
 * values that you do not know. An index that is out of range gives NULL. */
#ifndef GUESTIP_H
#define GUESTIP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GUESTIP_API __attribute__((visibility("default")))

/* In C++, an enumeration can hold the values of later releases only if its type is fixed. */
#if defined(__cplusplus) && __cplusplus >= 201103L
#define GUESTIP_ENUM_BASE : unsigned int
#else
#define GUESTIP_ENUM_BASE
#endif

/** The library's version, such as "1.2.0". */
GUESTIP_API const char *guestip_version(void);

/* Errors */

typedef struct GuestipError GuestipError;

typedef enum GUESTIP_ENUM_BASE {
    GUESTIP_ERROR_INVALID = 1, /**< an argument is wrong; the message quotes it */
    GUESTIP_ERROR_SYSTEM = 2,  /**< the system refused a resource, such as a file descriptor */
} GuestipErrorCode;

GUESTIP_API GuestipErrorCode guestip_error_get_code(const GuestipError *error);
GUESTIP_API const char *guestip_error_get_message(const GuestipError *error);
GUESTIP_API void guestip_error_free(GuestipError *error);

/* Requests: which VMs, and what makes one ready */

typedef struct GuestipRequest GuestipRequest;

typedef enum GUESTIP_ENUM_BASE {
    GUESTIP_MODE_WAIT = 0,  /**< waits until each VM is ready, fails or times out */
    GUESTIP_MODE_GET = 1,   /**< looks once, within 10 s; a pattern skips VMs that are off */
    GUESTIP_MODE_LIST = 2,  /**< like GET, but a pattern also takes VMs that are off */
    GUESTIP_MODE_WATCH = 3, /**< reports each change; a refusal or a cancel ends it */
} GuestipMode;

typedef enum GUESTIP_ENUM_BASE {
    GUESTIP_FAMILY_EITHER = 0,
    GUESTIP_FAMILY_IPV4 = 4,
    GUESTIP_FAMILY_IPV6 = 6,
} GuestipFamily;

typedef enum GUESTIP_ENUM_BASE {
    GUESTIP_HOST_KEYS_NONE = 0,     /**< the default: they are not read */
    GUESTIP_HOST_KEYS_REQUIRED = 1, /**< the VM is ready only once they are read */
    GUESTIP_HOST_KEYS_OPTIONAL = 2, /**< if they cannot be read, it is ready with a warning */
} GuestipHostKeys;

/** The default time limit of GUESTIP_MODE_WAIT. */
#define GUESTIP_DEFAULT_WAIT_MINUTES 5

/** Makes a request with no target. If you add no condition or rule, a VM is ready when any NIC has
 *  an IPv4 address that is not link-local. */
GUESTIP_API GuestipRequest *guestip_request_new(GuestipMode mode);
GUESTIP_API void guestip_request_free(GuestipRequest *request);

/** Adds a target, which is "VM", "URI#VM" or "qga:///PATH". VM is an id, a UUID, a name, or a shell
 *  pattern such as "web-*". A name that ends in ".vm" and finds no VM is tried again without that
 *  ending, which suits a "Host *.vm" entry for ssh. A URI that holds a password is refused. */
GUESTIP_API bool guestip_request_add_target(GuestipRequest *request, const char *target,
                                            GuestipError **error);

/** Adds a target whose URI and VM are given apart, so that either may hold a '#'. If uri is NULL,
 *  the client's GUESTIP_SETTING_URI is used. vm may be NULL if the URI is an agent's socket. */
GUESTIP_API bool guestip_request_add_vm(GuestipRequest *request, const char *uri, const char *vm,
                                        GuestipError **error);

/** Narrows every target to the VMs that have this Proxmox tag. With several tags, a VM needs
 *  all. */
GUESTIP_API bool guestip_request_add_tag(GuestipRequest *request, const char *tag,
                                         GuestipError **error);

/** Starts a condition on the NICs that the selector names: "any", "all", a NIC's index, a MAC, or
 *  the name of an interface in the guest. Every condition must be met. If you add no rule to it, it
 *  asks for an IPv4 address that is not link-local. */
GUESTIP_API bool guestip_request_add_condition(GuestipRequest *request, const char *selector,
                                               GuestipError **error);

/** Adds a rule, such as "private,!10.0.0.1", to the latest condition. If none was started, this
 *  starts one on any NIC. Each rule needs an address of its own. The rule "" takes any usable
 *  address, link-local included. A condition has at most 64 rules, of 256 blocks each. */
GUESTIP_API bool guestip_request_add_rule(GuestipRequest *request, GuestipFamily family,
                                          const char *rule, GuestipError **error);

/** Names addresses that are never reported, as blocks joined by commas, such as
 *  "10.0.0.1,fd00::/8". */
GUESTIP_API bool guestip_request_add_ignored(GuestipRequest *request, const char *blocks,
                                             GuestipError **error);

/** Declares the VM's next NIC by its MAC. This is for a saved reply or an agent's socket, where no
 *  hypervisor lists the NICs and guestip would otherwise guess them. */
GUESTIP_API bool guestip_request_add_mac(GuestipRequest *request, const char *mac,
                                         GuestipError **error);

/** Names the sources that may report an address, joined by commas: "agent", "lease", "neighbour"
 *  and "wire". By default all may. */
GUESTIP_API bool guestip_request_add_sources(GuestipRequest *request, const char *sources,
                                             GuestipError **error);

/** Sets whether a condition with no rule may fall back on a second best. That is an address that is
 *  probably right but may be early, such as IPv6 while DHCP has not answered. It is reported, with
 *  a warning, once it has held for 30 s or the time is up. By default only a request with no
 *  condition at all falls back. */
GUESTIP_API void guestip_request_set_second_best(GuestipRequest *request, bool allowed);

/** Accepts an address only if its NIC has a default gateway of the same family. */
GUESTIP_API void guestip_request_set_routable(GuestipRequest *request, bool routable);

/** Demands that the reported addresses stay the same for this long. Only for WAIT and WATCH. */
GUESTIP_API void guestip_request_set_settle(GuestipRequest *request, uint64_t milliseconds);

/** Demands that the main address accept a TCP connection to this port; 0 demands none. Every
 *  address that could be the main one is tried, and the best that accepts is reported. The
 *  connection is made from this host, unless the VM is behind the NAT of a libvirt host that is
 *  reached by ssh. It is then made from that host. */
GUESTIP_API void guestip_request_set_port(GuestipRequest *request, uint16_t port);

/** Demands that an SSH server greet on the request's port, or on 22 if none is set. */
GUESTIP_API void guestip_request_set_ssh(GuestipRequest *request, bool ssh);

/** Reads the guest's public SSH host keys through its agent. They are read once the SSH server
 *  greets or cloud-init has renewed them, so that they are not those of the VM's template. */
GUESTIP_API void guestip_request_set_host_keys(GuestipRequest *request, GuestipHostKeys host_keys);

/** Demands that cloud-init have finished in this boot. The addresses are read after that. */
GUESTIP_API void guestip_request_set_cloud_init(GuestipRequest *request, bool cloud_init);

/** Waits for a VM that is missing or off, or for a socket that is not there yet, where the wait
 *  would otherwise fail at once. Only for WAIT; a WATCH always does this. */
GUESTIP_API void guestip_request_set_await_start(GuestipRequest *request, bool await_start);

/** Demands a reboot: a guest that answers when the wait begins counts only after it has gone down
 *  and come back. Only for WAIT and WATCH. */
GUESTIP_API void guestip_request_set_new_boot(GuestipRequest *request, bool new_boot);

/** Demands that the targets, taken together, find at least this many VMs. */
GUESTIP_API void guestip_request_set_count(GuestipRequest *request, size_t count);

/** Replaces the mode's time limit, which covers everything, connecting included. 0 means no limit,
 *  which is the default for WATCH. */
GUESTIP_API void guestip_request_set_timeout(GuestipRequest *request, uint64_t milliseconds);

/** Checks the request without starting a wait, and fails if its settings contradict each other. It
 *  also fails if the addresses must settle for as long as the time limit or longer. You may still
 *  start such a wait, but it can only time out. */
GUESTIP_API bool guestip_request_validate(const GuestipRequest *request, GuestipError **error);

/** The URI and the VM of a target, or NULL for a part that the target leaves out. Targets count
 * from 0 in the order added. */
GUESTIP_API const char *guestip_request_get_target_uri(const GuestipRequest *request, size_t index);
GUESTIP_API const char *guestip_request_get_target_vm(const GuestipRequest *request, size_t index);

/* Results: what became of one VM. A result never changes. */

typedef struct GuestipResult GuestipResult;
typedef struct GuestipInterface GuestipInterface;
typedef struct GuestipAddress GuestipAddress;

typedef enum GUESTIP_ENUM_BASE {
    GUESTIP_STATUS_READY = 0,     /**< all that the request demands is met */
    GUESTIP_STATUS_NOT_READY = 1, /**< not at this moment, but waiting may help */
    GUESTIP_STATUS_TIMEOUT = 2,   /**< the time limit came first */
    GUESTIP_STATUS_FAILED = 3,    /**< guestip has given up, and the reason says why */
    GUESTIP_STATUS_CANCELLED = 4, /**< a GuestipCancel ended the wait */
} GuestipStatus;

/** Returns "ready", "not-ready", "timeout", "failed" or "cancelled", or NULL for any other
 *  value. */
GUESTIP_API const char *guestip_status_name(GuestipStatus status);

/** Returns a copy that outlives the list or event that the result came from. */
GUESTIP_API GuestipResult *guestip_result_copy(const GuestipResult *result);
GUESTIP_API void guestip_result_free(GuestipResult *result);

/** The VM's name or, if no VM was found, the name or pattern in the target. */
GUESTIP_API const char *guestip_result_get_name(const GuestipResult *result);

/** The name under which ssh knows the VM, as in known_hosts. This is the VM's name, with ".vm"
 *  added if that ending was dropped from the target in order to find it. */
GUESTIP_API const char *guestip_result_get_host_name(const GuestipResult *result);

/** The VM's Proxmox tags as a NULL-terminated list, which may be empty. */
GUESTIP_API const char *const *guestip_result_get_tags(const GuestipResult *result);

/** The Proxmox pool and node that the VM was in when it was found, or NULL. */
GUESTIP_API const char *guestip_result_get_pool(const GuestipResult *result);
GUESTIP_API const char *guestip_result_get_node(const GuestipResult *result);

/** The hypervisor's lasting identifier for the VM, or NULL if no VM was found. */
GUESTIP_API const char *guestip_result_get_id(const GuestipResult *result);

/** Whether a pattern, rather than its name or id, chose this VM. */
GUESTIP_API bool guestip_result_is_from_pattern(const GuestipResult *result);

GUESTIP_API GuestipStatus guestip_result_get_status(const GuestipResult *result);

/** The VM's state, which is "running", "paused" or "off"; NULL if it is not known. */
GUESTIP_API const char *guestip_result_get_state(const GuestipResult *result);

/** Why the VM is not ready, as a fixed word such as "agent-silent"; NULL if it is ready. */
GUESTIP_API const char *guestip_result_get_reason(const GuestipResult *result);

/** Whether the hypervisor gave an answer about the target, even if only that it has no such VM. */
GUESTIP_API bool guestip_result_reached_hypervisor(const GuestipResult *result);

/** Whether the server denied access, or guestip does not trust the server. Trying again cannot help
 *  until the credentials or the settings change. */
GUESTIP_API bool guestip_result_is_refusal(const GuestipResult *result);

/** Whether guestip was kept from looking at the VM: by a refusal, a lost connection, or a name that
 *  several VMs share. If you have stored an address, keep it, and tell the user. */
GUESTIP_API bool guestip_result_is_unchecked(const GuestipResult *result);

/** Whether it is certain that the VM lacks the addresses asked for: it does not exist, or its agent
 *  has listed others. A VM that is merely off or silent proves nothing. */
GUESTIP_API bool guestip_result_proves_no_address(const GuestipResult *result);

/** The explanation for a person, NULL if the VM is ready. Its first line names the VM and the
 *  reason; further lines show each address that was passed over, and the next step. */
GUESTIP_API const char *guestip_result_get_message(const GuestipResult *result);

/** Warnings are sentences for a person about a VM that is ready, for example that its address
 *  cannot be reached from this host. */
GUESTIP_API size_t guestip_result_get_n_warnings(const GuestipResult *result);
GUESTIP_API const char *guestip_result_get_warning(const GuestipResult *result, size_t index);

/** The main address: the first reported one that is not link-local, else the first. NULL unless
 *  the VM is ready. */
GUESTIP_API const char *guestip_result_get_address(const GuestipResult *result);

/** Chooses as guestip_result_get_address() does, but among the reported addresses of one family.
 *  NULL if there is none. */
GUESTIP_API const char *guestip_result_get_address_of_family(const GuestipResult *result,
                                                             GuestipFamily family);

/** The main address if it is only a second best (see guestip_request_set_second_best()), and
 *  otherwise NULL. For a VM that is not ready, this is what a wait would report after 30 s. */
GUESTIP_API const char *guestip_result_get_second_best(const GuestipResult *result);

/** Whether the VM is ready, and the guest itself showed every reported address. */
GUESTIP_API bool guestip_result_is_confirmed(const GuestipResult *result);

/** The source that reported the main address, such as "agent" or "lease". For a VM that is not
 *  ready, this is the source of its interfaces, or NULL if it has none. */
GUESTIP_API const char *guestip_result_get_source(const GuestipResult *result);

/** If the main address is behind the NAT of a hypervisor that is reached by ssh, that host as
 *  "[USER@]HOST[:PORT]", for ssh's -J. Otherwise NULL. */
GUESTIP_API const char *guestip_result_get_jump_host(const GuestipResult *result);

/** The guest's SSH host keys as a NULL-terminated list. Each is "TYPE BASE64", with no comment. The
 *  list is empty unless the VM is ready and the keys were read. */
GUESTIP_API const char *const *guestip_result_get_host_keys(const GuestipResult *result);

/** Where to connect in order to reach the port that was waited for. This differs from the main
 *  address and that port if the port is forwarded. NULL and 0 unless a port was found open. */
GUESTIP_API const char *guestip_result_get_connect_address(const GuestipResult *result);
GUESTIP_API uint16_t guestip_result_get_connect_port(const GuestipResult *result);

/** If the open port can be reached only through the jump host, a command that joins its standard
 *  input and output to that port, as a NULL-terminated list for execvp(). Otherwise NULL. */
GUESTIP_API const char *const *guestip_result_get_tunnel_command(const GuestipResult *result);

/** The matches are the reported addresses, ordered by condition, then NIC, then rule. There are
 *  none unless the VM is ready. */
GUESTIP_API size_t guestip_result_get_n_matches(const GuestipResult *result);
GUESTIP_API const GuestipAddress *guestip_result_get_match(const GuestipResult *result,
                                                           size_t index);

/** The condition that a match meets, and the rule within that condition. Each counts from 0 in the
 *  order added. SIZE_MAX if there is no such match. */
GUESTIP_API size_t guestip_result_get_match_condition(const GuestipResult *result, size_t index);
GUESTIP_API size_t guestip_result_get_match_rule(const GuestipResult *result, size_t index);

/** The guest's interfaces as last seen, usable or not. */
GUESTIP_API size_t guestip_result_get_n_interfaces(const GuestipResult *result);
GUESTIP_API const GuestipInterface *guestip_result_get_interface(const GuestipResult *result,
                                                                 size_t index);

/** The name inside the guest, or NULL where the source does not know it. */
GUESTIP_API const char *guestip_interface_get_name(const GuestipInterface *interface);

/** The MAC in lower case with colons, or NULL if the interface has none. */
GUESTIP_API const char *guestip_interface_get_mac(const GuestipInterface *interface);

/** The index of the NIC that has the interface's MAC, or -1 if none has, as for a container's
 *  bridge. */
GUESTIP_API int guestip_interface_get_nic(const GuestipInterface *interface);

GUESTIP_API size_t guestip_interface_get_n_addresses(const GuestipInterface *interface);
GUESTIP_API const GuestipAddress *guestip_interface_get_address(const GuestipInterface *interface,
                                                                size_t index);

/** The address in canonical form (RFC 5952), with no prefix or zone. */
GUESTIP_API const char *guestip_address_get_text(const GuestipAddress *address);
GUESTIP_API GuestipFamily guestip_address_get_family(const GuestipAddress *address);

/** The prefix length, or -1 if it is not known. */
GUESTIP_API int guestip_address_get_prefix(const GuestipAddress *address);

/** The address's place among the usable addresses of its NIC, where 0 is the best. It is -1 if no
 *  rule could take the address (it is loopback, ignored, stale or listed twice), and also if it is
 *  on no NIC and no condition examined it. */
GUESTIP_API int guestip_address_get_rank(const GuestipAddress *address);

/** Whether the guest itself showed the address: its agent listed it, or its NIC sent from it or
 *  answered for it. */
GUESTIP_API bool guestip_address_is_confirmed(const GuestipAddress *address);

GUESTIP_API bool guestip_address_is_link_local(const GuestipAddress *address);
GUESTIP_API const GuestipInterface *guestip_address_get_interface(const GuestipAddress *address);

/** The list of results that guestip_client_wait() returns. */
typedef struct GuestipResults GuestipResults;

GUESTIP_API size_t guestip_results_get_count(const GuestipResults *results);
GUESTIP_API const GuestipResult *guestip_results_get(const GuestipResults *results, size_t index);
GUESTIP_API void guestip_results_free(GuestipResults *results);

/* Advice in your own words
 *
 * Messages and warnings give advice that names the flags of the guestip command, such as "Leave
 * --routable out." If your users set these options in another way, supply your own sentences. */

/** What the user is advised to do. Advice that mentions VALUE comes with a value, such as a name.
 *  Some advice is the only statement of its cause, so give the cause in your sentence wherever the
 *  command's sentence does. */
typedef enum GUESTIP_ENUM_BASE {
    /** Add a rule that accepts any IPv4 address, so that one is reported at once. */
    GUESTIP_ADVICE_TAKE_ANY_IPV4 = 1,
    /** Add an IPv6 rule, so that IPv6 is reported at once and not as a second best. */
    GUESTIP_ADVICE_TAKE_IPV6_AT_ONCE = 2,
    /** Add an IPv6 rule, since the guest has an IPv6 address. */
    GUESTIP_ADVICE_ACCEPT_IPV6 = 3,
    /** Add a rule that accepts the guest's link-local IPv4 address. */
    GUESTIP_ADVICE_ACCEPT_LINK_LOCAL = 4,
    /** Select the interface named VALUE. */
    GUESTIP_ADVICE_SELECT_INTERFACE = 5,
    /** Select the interface whose name or MAC is VALUE, so that it is reported at once. */
    GUESTIP_ADVICE_SELECT_INTERFACE_AT_ONCE = 6,
    /** Select the NIC that has an address already, so that no earlier NIC is waited for. */
    GUESTIP_ADVICE_SELECT_LATER_NIC = 7,
    /** Select the NIC behind user-mode NAT. */
    GUESTIP_ADVICE_SELECT_NAT_NIC = 8,
    /** Select a NIC that the guest reports, or give the guest a driver for this one. */
    GUESTIP_ADVICE_SELECT_OTHER_NIC = 9,
    /** Select a NIC that exists. VALUE lists their indexes, as in "0, 1". */
    GUESTIP_ADVICE_SELECT_EXISTING_INDEX = 10,
    /** Select the NIC by its index or MAC, since no source knows the interfaces' names. */
    GUESTIP_ADVICE_SELECT_BY_INDEX_OR_MAC = 11,
    /** Use the MAC as a condition's selector, in place of guestip_request_add_mac(). */
    GUESTIP_ADVICE_SELECT_MAC_INSTEAD = 12,
    /** Set up the link of the NIC that has the address, or select it despite its link. */
    GUESTIP_ADVICE_LINK_UP_OR_SELECT_IT = 13,
    /** Set a NIC's link up, or select one NIC in particular. */
    GUESTIP_ADVICE_LINK_UP_OR_SELECT_OTHER = 14,
    /** Install a guest agent or wait for a port, to prove that the guest has the address. */
    GUESTIP_ADVICE_AGENT_OR_PORT_PROVES = 15,
    /** Install a guest agent or wait for a port, to tell that the address is from this boot. */
    GUESTIP_ADVICE_AGENT_OR_PORT_TELLS_AGE = 16,
    /** Drop a demand that cannot be checked here. A port or a settling time may serve instead. */
    GUESTIP_ADVICE_PORT_OR_SETTLE_INSTEAD = 17,
    /** Give the guest a default route, or do not demand one. */
    GUESTIP_ADVICE_ADD_ROUTE = 18,
    /** Do not demand a default route. */
    GUESTIP_ADVICE_DROP_ROUTABLE = 19,
    /** Add the agent to the sources, since there is no other here. */
    GUESTIP_ADVICE_ALLOW_AGENT = 20,
    /** Add the agent to the sources, or do not demand a default route. */
    GUESTIP_ADVICE_ALLOW_AGENT_FOR_ROUTES = 21,
    /** Give the VM a cloud-init disk, or do not wait for cloud-init. */
    GUESTIP_ADVICE_ADD_CLOUD_INIT_DISK = 22,
    /** Do not wait for cloud-init. */
    GUESTIP_ADVICE_DROP_CLOUD_INIT = 23,
    /** Use a pattern in place of tags. */
    GUESTIP_ADVICE_DROP_TAGS = 24,
    /** Reboot the guest, or do not demand a new boot. */
    GUESTIP_ADVICE_REBOOT = 25,
    /** Allow more time for the reboot. */
    GUESTIP_ADVICE_MORE_TIME_TO_REBOOT = 26,
    /** Set a longer time limit, or a shorter settling time. */
    GUESTIP_ADVICE_MORE_TIME_TO_SETTLE = 27,
    /** Allow more time, or wait for fewer VMs. */
    GUESTIP_ADVICE_MORE_TIME_FOR_AGENTS = 28,
    /** Use guestip_request_set_await_start(), since the VM is off. */
    GUESTIP_ADVICE_AWAIT_START = 29,
    /** Check which VMs exist, or use await_start to wait for a new one. */
    GUESTIP_ADVICE_AWAIT_NEW_VM = 30,
    /** Use await_start to wait for more VMs, since fewer than the count were found. */
    GUESTIP_ADVICE_AWAIT_MORE_VMS = 31,
    /** Use await_start to wait until something listens on the agent's socket. */
    GUESTIP_ADVICE_AWAIT_SOCKET = 32,
    /** Check the fingerprint that is set: the server VALUE shows another certificate. */
    GUESTIP_ADVICE_CHECK_FINGERPRINT = 33,
    /** Trust the certificate with SHA-256 VALUE. */
    GUESTIP_ADVICE_SET_FINGERPRINT = 34,
    /** Set a CA file with the authority that signed the certificate. */
    GUESTIP_ADVICE_SET_CA_FILE = 35,
} GuestipAdvice;

/** Returns whole sentences in memory from malloc(), which the library frees, or NULL to keep the
 *  command's wording. value is printable, or NULL if the advice has none. It may come from a guest,
 *  so quote it if your users are to paste it. */
typedef char *(*GuestipAdviceFunc)(GuestipAdvice advice, const char *value, void *data);

/** Like guestip_result_get_message() and _get_warning(), but word_advice is called for each piece
 *  of advice. All other text stays as it is. Free the string with free(). */
GUESTIP_API char *guestip_result_format_message(const GuestipResult *result,
                                                GuestipAdviceFunc word_advice, void *data);
GUESTIP_API char *guestip_result_format_warning(const GuestipResult *result, size_t index,
                                                GuestipAdviceFunc word_advice, void *data);

/* Cancelling */

/** An object with which another thread, or a signal handler, can end waits early. */
typedef struct GuestipCancel GuestipCancel;

GUESTIP_API GuestipCancel *guestip_cancel_new(GuestipError **error);

/** Ends every wait that has been given this object, and any that is given it later. This is safe in
 *  a signal handler. */
GUESTIP_API void guestip_cancel_trigger(GuestipCancel *cancel);

/** You may free the object while waits that were given it still run. They go on. */
GUESTIP_API void guestip_cancel_free(GuestipCancel *cancel);

/* Clients
 *
 * A client has a thread of its own and the connections to hypervisors, and it paces the calls to
 * them. All its waits share these, so keep one client for the whole program. */

typedef struct GuestipClient GuestipClient;

typedef enum GUESTIP_ENUM_BASE {
    GUESTIP_SETTING_URI = 0,              /**< for targets that name none; else libvirt's default */
    GUESTIP_SETTING_CA_FILE = 1,          /**< trusted in place of the system's roots */
    GUESTIP_SETTING_FINGERPRINT = 2,      /**< SHA-256 of the one certificate to trust, in hex */
    GUESTIP_SETTING_PROXMOX_ENDPOINT = 3, /**< the https URL that a bare "proxmox://" means */
    GUESTIP_SETTING_PROXMOX_TOKEN = 4,    /**< "USER@REALM!NAME=SECRET"; preferred to a password */
    GUESTIP_SETTING_PROXMOX_USER = 5,     /**< "USER@REALM" */
    GUESTIP_SETTING_PROXMOX_PASSWORD = 6,
    GUESTIP_SETTING_PROXMOX_HEADERS = 7, /**< for a proxy in front: "NAME,VALUE[,NAME,VALUE]..." */
    GUESTIP_SETTING_VSPHERE_USER = 8,
    GUESTIP_SETTING_VSPHERE_PASSWORD = 9,
} GuestipSetting;

GUESTIP_API GuestipClient *guestip_client_new(GuestipError **error);

/**
 * Logs out and disconnects. Free the client's waits first. It returns within 200 ms, except that
 * logging out of a distant or slow vSphere server can take up to 2 s.
 */
GUESTIP_API void guestip_client_free(GuestipClient *client);

/** Changes a setting for the waits that are started later; NULL unsets it. Connections that were
 *  made with earlier settings stay open until the client is freed, so if your credentials change
 *  often, make a new client now and then. */
GUESTIP_API bool guestip_client_set(GuestipClient *client, GuestipSetting setting,
                                    const char *value, GuestipError **error);

/** Accepts any TLS certificate, so that whoever is on the path can read the credentials. */
GUESTIP_API void guestip_client_set_insecure(GuestipClient *client, bool insecure);

/** Fills the settings that are unset from GUESTIP_URI, SSL_CERT_FILE, and the Proxmox and vSphere
 *  variables that guestip(1) lists. The library reads no credential from the environment unless you
 *  call this. */
GUESTIP_API bool guestip_client_read_environment(GuestipClient *client, GuestipError **error);

typedef enum GUESTIP_ENUM_BASE {
    GUESTIP_LIBVIRT_EVENTS_NONE = 0,     /**< the default: libvirt is polled */
    GUESTIP_LIBVIRT_EVENTS_REGISTER = 1, /**< guestip registers libvirt's loop, and runs it */
    GUESTIP_LIBVIRT_EVENTS_CALLER = 2,   /**< you have registered one, and you run it */
} GuestipLibvirtEvents;

/** Lets guestip use libvirt's events, and so learn of starts and reboots as they happen. libvirt
 *  has one event loop for the whole process, which is why guestip leaves it alone by default. */
GUESTIP_API void guestip_client_set_libvirt_events(GuestipClient *client,
                                                   GuestipLibvirtEvents events);

/** Blocks until each VM is ready, failed, timed out or cancelled, and returns a result for each, in
 *  the order of the targets. A VM that is named twice has one result. There is also a result for a
 *  target that finds no VM, and for a count that is not reached. cancel may be NULL. Not for
 *  WATCH. */
GUESTIP_API GuestipResults *guestip_client_wait(GuestipClient *client,
                                                const GuestipRequest *request,
                                                GuestipCancel *cancel, GuestipError **error);

/* Waiting from your own event loop */

typedef struct GuestipWait GuestipWait;
typedef struct GuestipEvent GuestipEvent;

typedef enum GUESTIP_ENUM_BASE {
    GUESTIP_EVENT_CHANGE = 0, /**< a VM's first result, or a change in more than its message */
    GUESTIP_EVENT_RESULT = 1, /**< a VM's final result: its last event */
    GUESTIP_EVENT_TRACE = 2,  /**< a line about an observation or a decision */
    GUESTIP_EVENT_END = 3,    /**< the wait's last event */
} GuestipEventType;

/** Asks for GUESTIP_EVENT_TRACE events. */
GUESTIP_API void guestip_request_set_trace(GuestipRequest *request, bool trace);

/** Starts a wait and returns at once. cancel may be NULL. */
GUESTIP_API GuestipWait *guestip_client_start(GuestipClient *client, const GuestipRequest *request,
                                              GuestipCancel *cancel, GuestipError **error);

/** Returns a descriptor that is readable while there are events to take. Poll it, but do not read
 *  or close it, and take it out of your loop before you free the wait. */
GUESTIP_API int guestip_wait_get_fd(const GuestipWait *wait);

/** Takes the oldest event, or returns NULL if there is none now. It never blocks. If you fall
 *  thousands of events behind, traces are dropped and a VM's changes are merged into its latest. */
GUESTIP_API GuestipEvent *guestip_wait_next_event(GuestipWait *wait);

/** Abandons the wait if it has not ended. */
GUESTIP_API void guestip_wait_free(GuestipWait *wait);

GUESTIP_API GuestipEventType guestip_event_get_type(const GuestipEvent *event);

/** The result in a CHANGE or RESULT event, and otherwise NULL. */
GUESTIP_API const GuestipResult *guestip_event_get_result(const GuestipEvent *event);

/** For a CHANGE or RESULT event, a number that tells the wait's VMs apart, since names can
 *  repeat. */
GUESTIP_API size_t guestip_event_get_serial(const GuestipEvent *event);

/** The printable line in a TRACE event, and otherwise NULL. */
GUESTIP_API const char *guestip_event_get_text(const GuestipEvent *event);

GUESTIP_API void guestip_event_free(GuestipEvent *event);

/* Without a client */

/** The most that guestip reads of one reply or file, in bytes. */
#define GUESTIP_MAX_REPLY_SIZE 16777216

/** Judges a saved reply to the agent's guest-network-get-interfaces. name is what the result calls
 *  the VM, and the request's targets are not used. A broken reply gives a failed result with the
 *  reason "bad-reply". It is an error if the request has tags or a count, or asks to settle, to
 *  await a start or a new boot, or for host keys. */
GUESTIP_API GuestipResult *guestip_check(const GuestipRequest *request, const char *name,
                                         const void *reply, size_t size, GuestipError **error);

/** Returns those of the addresses that meet the rule: in canonical form, each once, the best first.
 *  Both lists end with NULL. An address may be of either family and have a "/PREFIX", and text that
 *  is no address is skipped. Free the result with guestip_strings_free(). */
GUESTIP_API char **guestip_filter(const char *const *addresses, const char *rule,
                                  GuestipError **error);
GUESTIP_API void guestip_strings_free(char **strings);

/** Reads a time, which is a number of seconds or is like "500ms", "90s", "1.5m", "2m30s" or
 *  "1h". */
GUESTIP_API bool guestip_parse_time(const char *text, uint64_t *milliseconds, GuestipError **error);

/** Returns a copy of text in which control characters, line breaks and bad UTF-8 are written as
 *  escapes. Free it with free(). */
GUESTIP_API char *guestip_printable(const char *text);

#ifdef __cplusplus
}
#endif

#endif
