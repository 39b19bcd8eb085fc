/* guestip: wait until a virtual machine has an address that its user can use.
 *
 * Describe what you want in a GuestipRequest, give it to a GuestipClient, and read a GuestipResult
 * for each VM.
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
    GUESTIP_MODE_WAIT = 0,  /**< until each VM is ready, failed or timed out; by default 5 min */
    GUESTIP_MODE_GET = 1,   /**< one look, by default 10 s; a pattern skips VMs that are off */
    GUESTIP_MODE_LIST = 2,  /**< like GET, but a pattern takes VMs that are off too */
    GUESTIP_MODE_WATCH = 3, /**< reports each change, until cancelled, denied or untrusted */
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

/** With no rule added, a VM is ready when any NIC has an IPv4 address that is not link-local. */
GUESTIP_API GuestipRequest *guestip_request_new(GuestipMode mode);
GUESTIP_API void guestip_request_free(GuestipRequest *request);

/** Adds "VM", "URI#VM" or "qga:///PATH". VM is an id, a UUID, a name or a shell pattern. If it
 *  names no VM and ends in ".vm", it is tried without that ending. */
GUESTIP_API bool guestip_request_add_target(GuestipRequest *request, const char *target,
                                            GuestipError **error);

/** The same in two parts, so that either may hold a '#'. A NULL uri is the client's. vm may be
 *  NULL where the URI is an agent's socket. */
GUESTIP_API bool guestip_request_add_vm(GuestipRequest *request, const char *uri, const char *vm,
                                        GuestipError **error);

/** Only VMs that have this Proxmox tag, and all others that were added, are found. */
GUESTIP_API bool guestip_request_add_tag(GuestipRequest *request, const char *tag,
                                         GuestipError **error);

/** Starts a condition on the NICs that selector names: "any", "all", an index, a MAC or a guest's
 *  interface name. One that gets no rule has the default rule. Every condition must be met. */
GUESTIP_API bool guestip_request_add_condition(GuestipRequest *request, const char *selector,
                                               GuestipError **error);

/** Adds a rule, such as "private,!10.0.0.1", to the latest condition (on any NIC, if none was
 *  started). "" takes any usable address, link-local included. An error quotes the bad block. */
GUESTIP_API bool guestip_request_add_rule(GuestipRequest *request, GuestipFamily family,
                                          const char *rule, GuestipError **error);

/** Makes addresses unusable: accept blocks of either family, joined by commas. */
GUESTIP_API bool guestip_request_add_ignored(GuestipRequest *request, const char *blocks,
                                             GuestipError **error);

/** Lists the next NIC, for a guest whose NICs no hypervisor lists. */
GUESTIP_API bool guestip_request_add_mac(GuestipRequest *request, const char *mac,
                                         GuestipError **error);

/** Narrows the sources to those added: "agent", "lease", "neighbour", "wire", joined by commas. */
GUESTIP_API bool guestip_request_add_sources(GuestipRequest *request, const char *sources,
                                             GuestipError **error);

/** Whether a condition with no rule takes, with a warning, a second-best address (such as IPv6
 *  alone) that has held for 30 s. By default only a request with no condition at all does. */
GUESTIP_API void guestip_request_set_second_best(GuestipRequest *request, bool allowed);

/** Only addresses with a default gateway of their family on their NIC count. */
GUESTIP_API void guestip_request_set_routable(GuestipRequest *request, bool routable);

/** The reported addresses must stay the same for this long. Only for WAIT and WATCH. */
GUESTIP_API void guestip_request_set_settle(GuestipRequest *request, uint64_t milliseconds);

/** The main address must accept a TCP connection from this host or, behind the NAT of a libvirt
 *  that is reached by ssh, from that one; 0 asks for none. Every address that could be the main
 *  one is tried, and the best that accepts is reported. */
GUESTIP_API void guestip_request_set_port(GuestipRequest *request, uint16_t port);

/** An SSH server must greet on that port, or on 22 if none is set. */
GUESTIP_API void guestip_request_set_ssh(GuestipRequest *request, bool ssh);

/** Reads the guest's public SSH host keys through its agent, once its SSH server greets or
 *  cloud-init is done with them. */
GUESTIP_API void guestip_request_set_host_keys(GuestipRequest *request, GuestipHostKeys host_keys);

/** cloud-init must have finished in this boot; addresses are read after that. */
GUESTIP_API void guestip_request_set_cloud_init(GuestipRequest *request, bool cloud_init);

/** A VM that is missing or off, or a socket that is not there yet, is waited for. Only for WAIT;
 *  WATCH always does this. */
GUESTIP_API void guestip_request_set_await_start(GuestipRequest *request, bool await_start);

/** A guest that answers when the wait begins counts only after it has gone down and come back.
 *  Only for WAIT and WATCH. */
GUESTIP_API void guestip_request_set_new_boot(GuestipRequest *request, bool new_boot);

/** The targets must come to at least this many VMs. */
GUESTIP_API void guestip_request_set_count(GuestipRequest *request, size_t count);

/** Replaces the mode's time limit, which covers everything, connecting included; 0 is none. */
GUESTIP_API void guestip_request_set_timeout(GuestipRequest *request, uint64_t milliseconds);

/** Tells whether the request's settings contradict each other, without starting a wait. It also
 *  refuses a wait that must settle for as long as its time limit or longer. You may still start
 *  that one, but it can only time out. */
GUESTIP_API bool guestip_request_validate(const GuestipRequest *request, GuestipError **error);

/** The two parts of a target, which count from 0 in the order added. NULL for a part that the
 *  target leaves out. */
GUESTIP_API const char *guestip_request_get_target_uri(const GuestipRequest *request, size_t index);
GUESTIP_API const char *guestip_request_get_target_vm(const GuestipRequest *request, size_t index);

/* Results: what became of one VM. A result never changes. */

typedef struct GuestipResult GuestipResult;
typedef struct GuestipInterface GuestipInterface;
typedef struct GuestipAddress GuestipAddress;

typedef enum GUESTIP_ENUM_BASE {
    GUESTIP_STATUS_READY = 0,
    GUESTIP_STATUS_NOT_READY = 1,
    GUESTIP_STATUS_TIMEOUT = 2,
    GUESTIP_STATUS_FAILED = 3,
    GUESTIP_STATUS_CANCELLED = 4,
} GuestipStatus;

/** "ready", "not-ready", "timeout", "failed" or "cancelled"; NULL for what is no status. */
GUESTIP_API const char *guestip_status_name(GuestipStatus status);

/** A copy that outlives the list or event that it came from. */
GUESTIP_API GuestipResult *guestip_result_copy(const GuestipResult *result);
GUESTIP_API void guestip_result_free(GuestipResult *result);

/** The VM's name; if no VM was found, what the target called it. */
GUESTIP_API const char *guestip_result_get_name(const GuestipResult *result);

/** The name to list it under, as in known_hosts: as the target had it if a final ".vm" was dropped
 *  in order to find the VM, and else the VM's name. */
GUESTIP_API const char *guestip_result_get_host_name(const GuestipResult *result);

/** The VM's Proxmox tags as a NULL-terminated list, which may be empty. */
GUESTIP_API const char *const *guestip_result_get_tags(const GuestipResult *result);

/** Its Proxmox pool and node when it was found, or NULL. */
GUESTIP_API const char *guestip_result_get_pool(const GuestipResult *result);
GUESTIP_API const char *guestip_result_get_node(const GuestipResult *result);

/** The hypervisor's lasting identifier for the VM, or NULL if no VM was found. */
GUESTIP_API const char *guestip_result_get_id(const GuestipResult *result);

/** Whether a pattern, rather than its name or id, chose this VM. */
GUESTIP_API bool guestip_result_is_from_pattern(const GuestipResult *result);

GUESTIP_API GuestipStatus guestip_result_get_status(const GuestipResult *result);

/** "running", "paused" or "off"; NULL if that is not known. */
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

GUESTIP_API size_t guestip_result_get_n_warnings(const GuestipResult *result);
GUESTIP_API const char *guestip_result_get_warning(const GuestipResult *result, size_t index);

/** The main address: the first reported one that is not link-local, else the first. NULL unless
 *  the VM is ready. */
GUESTIP_API const char *guestip_result_get_address(const GuestipResult *result);

/** The same among the reported addresses of one family. NULL if there is none. */
GUESTIP_API const char *guestip_result_get_address_of_family(const GuestipResult *result,
                                                             GuestipFamily family);

/** The main address if it is only a second best, else NULL. For a VM that is not ready, this is
 *  what a wait would report once it had held for 30 s. */
GUESTIP_API const char *guestip_result_get_second_best(const GuestipResult *result);

/** Whether the VM is ready, and the guest itself showed every reported address. */
GUESTIP_API bool guestip_result_is_confirmed(const GuestipResult *result);

/** Where the main address was seen, as for guestip_request_add_sources(). For a VM that is not
 *  ready, the source of its interfaces; NULL if there is none. */
GUESTIP_API const char *guestip_result_get_source(const GuestipResult *result);

/** "[USER@]HOST[:PORT]" of the SSH host behind whose NAT the main address lies, or NULL. */
GUESTIP_API const char *guestip_result_get_jump_host(const GuestipResult *result);

/** The guest's host keys, each as "TYPE BASE64" and nothing more, in a NULL-terminated list. It is
 *  empty unless the VM is ready and they were read. */
GUESTIP_API const char *const *guestip_result_get_host_keys(const GuestipResult *result);

/** Where to connect in order to reach the port that was waited for. This differs from the main
 *  address and that port if the port is forwarded. NULL and 0 unless a port was found open. */
GUESTIP_API const char *guestip_result_get_connect_address(const GuestipResult *result);
GUESTIP_API uint16_t guestip_result_get_connect_port(const GuestipResult *result);

/** If that port lies behind the jump host: a command, as a NULL-terminated list for execvp(), that
 *  joins its standard input and output to it. Else NULL. */
GUESTIP_API const char *const *guestip_result_get_tunnel_command(const GuestipResult *result);

/** The reported addresses, by condition, then NIC, then rule; none unless the VM is ready. */
GUESTIP_API size_t guestip_result_get_n_matches(const GuestipResult *result);
GUESTIP_API const GuestipAddress *guestip_result_get_match(const GuestipResult *result,
                                                           size_t index);

/** Which condition, and which of its rules, that match meets; each counts from 0 in the order
 *  added. SIZE_MAX if there is no such match. */
GUESTIP_API size_t guestip_result_get_match_condition(const GuestipResult *result, size_t index);
GUESTIP_API size_t guestip_result_get_match_rule(const GuestipResult *result, size_t index);

/** The guest's interfaces as last seen, usable or not. */
GUESTIP_API size_t guestip_result_get_n_interfaces(const GuestipResult *result);
GUESTIP_API const GuestipInterface *guestip_result_get_interface(const GuestipResult *result,
                                                                 size_t index);

/** The name inside the guest, or NULL where the source does not know it. */
GUESTIP_API const char *guestip_interface_get_name(const GuestipInterface *interface);

/** In lower case with colons, or NULL if the interface has none. */
GUESTIP_API const char *guestip_interface_get_mac(const GuestipInterface *interface);

/** The index of the NIC that the interface belongs to, or -1. */
GUESTIP_API int guestip_interface_get_nic(const GuestipInterface *interface);

GUESTIP_API size_t guestip_interface_get_n_addresses(const GuestipInterface *interface);
GUESTIP_API const GuestipAddress *guestip_interface_get_address(const GuestipInterface *interface,
                                                                size_t index);

/** In canonical form (RFC 5952), with no prefix or zone. */
GUESTIP_API const char *guestip_address_get_text(const GuestipAddress *address);
GUESTIP_API GuestipFamily guestip_address_get_family(const GuestipAddress *address);

/** The prefix length, or -1 if it is not known. */
GUESTIP_API int guestip_address_get_prefix(const GuestipAddress *address);

/** Its place among the usable addresses of its NIC, 0 being the best. -1 if no rule could take it
 *  (loopback, ignored, stale, a repeat), or if it is on no NIC and no condition looked at it. */
GUESTIP_API int guestip_address_get_rank(const GuestipAddress *address);

/** Whether the guest itself showed the address: its agent listed it, or its NIC sent from it or
 *  answered for it. */
GUESTIP_API bool guestip_address_is_confirmed(const GuestipAddress *address);

GUESTIP_API bool guestip_address_is_link_local(const GuestipAddress *address);
GUESTIP_API const GuestipInterface *guestip_address_get_interface(const GuestipAddress *address);

typedef struct GuestipResults GuestipResults;

GUESTIP_API size_t guestip_results_get_count(const GuestipResults *results);
GUESTIP_API const GuestipResult *guestip_results_get(const GuestipResults *results, size_t index);
GUESTIP_API void guestip_results_free(GuestipResults *results);

/* Advice in your own words
 *
 * Messages and warnings give advice that names the flags of the guestip command, such as "Leave
 * --routable out." If your users set these options in another way, supply your own sentences. */

/** What the user is advised to do. VALUE is the text that comes with the advice. */
typedef enum GUESTIP_ENUM_BASE {
    /** accept any IPv4 address */
    GUESTIP_ADVICE_TAKE_ANY_IPV4 = 1,
    /** ask for IPv6, which the wait fell back to */
    GUESTIP_ADVICE_TAKE_IPV6_AT_ONCE = 2,
    /** ask for IPv6, which the guest has */
    GUESTIP_ADVICE_ACCEPT_IPV6 = 3,
    /** accept a 169.254 address */
    GUESTIP_ADVICE_ACCEPT_LINK_LOCAL = 4,
    /** select the interface named VALUE */
    GUESTIP_ADVICE_SELECT_INTERFACE = 5,
    /** select VALUE, which the wait fell back to */
    GUESTIP_ADVICE_SELECT_INTERFACE_AT_ONCE = 6,
    /** select the NIC that has an address already */
    GUESTIP_ADVICE_SELECT_LATER_NIC = 7,
    /** select the NIC behind user-mode NAT */
    GUESTIP_ADVICE_SELECT_NAT_NIC = 8,
    /** select a NIC that the guest reports */
    GUESTIP_ADVICE_SELECT_OTHER_NIC = 9,
    /** select one of the indexes in VALUE */
    GUESTIP_ADVICE_SELECT_EXISTING_INDEX = 10,
    /** select the NIC other than by name */
    GUESTIP_ADVICE_SELECT_BY_INDEX_OR_MAC = 11,
    /** select a MAC, and add none to the list */
    GUESTIP_ADVICE_SELECT_MAC_INSTEAD = 12,
    /** set the link up, or select that NIC */
    GUESTIP_ADVICE_LINK_UP_OR_SELECT_IT = 13,
    /** set the link up, or select some NIC */
    GUESTIP_ADVICE_LINK_UP_OR_SELECT_OTHER = 14,
    /** an agent or a port would prove the address */
    GUESTIP_ADVICE_AGENT_OR_PORT_PROVES = 15,
    /** an agent or a port would tell its age */
    GUESTIP_ADVICE_AGENT_OR_PORT_DATES = 16,
    /** wait for a port, or settle, instead */
    GUESTIP_ADVICE_PORT_OR_SETTLE_INSTEAD = 17,
    /** add a default route, or demand none */
    GUESTIP_ADVICE_ADD_ROUTE = 18,
    /** demand no default route */
    GUESTIP_ADVICE_DROP_ROUTABLE = 19,
    /** allow the agent, which is the only source */
    GUESTIP_ADVICE_ALLOW_AGENT = 20,
    /** allow the agent, or demand no route */
    GUESTIP_ADVICE_ALLOW_AGENT_FOR_ROUTES = 21,
    /** give cloud-init data, or do not wait for it */
    GUESTIP_ADVICE_ADD_CLOUD_INIT_DISK = 22,
    /** do not wait for cloud-init */
    GUESTIP_ADVICE_DROP_CLOUD_INIT = 23,
    /** use a pattern in place of tags */
    GUESTIP_ADVICE_DROP_TAGS = 24,
    /** reboot the guest, or demand no new boot */
    GUESTIP_ADVICE_REBOOT = 25,
    /** allow more time for the reboot */
    GUESTIP_ADVICE_MORE_TIME_TO_REBOOT = 26,
    /** allow more time, or settle for less */
    GUESTIP_ADVICE_MORE_TIME_TO_SETTLE = 27,
    /** allow more time, or wait for fewer VMs */
    GUESTIP_ADVICE_MORE_TIME_FOR_AGENTS = 28,
    /** await the start of a VM that is off */
    GUESTIP_ADVICE_AWAIT_START = 29,
    /** list the VMs, or await a new one */
    GUESTIP_ADVICE_AWAIT_NEW_VM = 30,
    /** await the VMs that the count lacks */
    GUESTIP_ADVICE_AWAIT_MORE_VMS = 31,
    /** await the agent's socket */
    GUESTIP_ADVICE_AWAIT_SOCKET = 32,
    /** check the fingerprint set for server VALUE */
    GUESTIP_ADVICE_CHECK_FINGERPRINT = 33,
    /** trust the certificate with SHA-256 VALUE */
    GUESTIP_ADVICE_SET_FINGERPRINT = 34,
    /** trust the certificate's authority */
    GUESTIP_ADVICE_SET_CA_FILE = 35,
} GuestipAdvice;

/** Returns whole sentences in memory from malloc(), which the library frees, or NULL to keep the
 *  command's wording. value is printable, or NULL if the advice has none. It may come from a guest,
 *  so quote it if your users are to paste it. */
typedef char *(*GuestipAdviceFunc)(GuestipAdvice advice, const char *value, void *data);

/** Like guestip_result_get_message() and _get_warning(), but word_advice is called for each piece
 * of advice. All other text stays as it is. Free the string with free(). */
GUESTIP_API char *guestip_result_format_message(const GuestipResult *result,
                                                GuestipAdviceFunc word_advice, void *data);
GUESTIP_API char *guestip_result_format_warning(const GuestipResult *result, size_t index,
                                                GuestipAdviceFunc word_advice, void *data);

/* Cancelling */

typedef struct GuestipCancel GuestipCancel;

GUESTIP_API GuestipCancel *guestip_cancel_new(GuestipError **error);

/** Ends every wait that was, or will be, given this object. Safe in a signal handler. */
GUESTIP_API void guestip_cancel_trigger(GuestipCancel *cancel);

/** Waits that still run are not affected. */
GUESTIP_API void guestip_cancel_free(GuestipCancel *cancel);

/* Clients: a thread of its own, connections and their pacing, shared by all its waits */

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

/** Logs out and disconnects, within 200 ms. Free the client's waits first. */
GUESTIP_API void guestip_client_free(GuestipClient *client);

/** Applies to waits started later; NULL unsets. An error never quotes a credential. Connections
 *  made with earlier settings stay open until the client is freed, so if your credentials change
 *  often, make a new client now and then. */
GUESTIP_API bool guestip_client_set(GuestipClient *client, GuestipSetting setting,
                                    const char *value, GuestipError **error);

/** Accepts any TLS certificate, so that whoever is on the path can read the credentials. */
GUESTIP_API void guestip_client_set_insecure(GuestipClient *client, bool insecure);

/** Takes GUESTIP_URI, SSL_CERT_FILE, and the Proxmox and vSphere variables that guestip(1) lists,
 *  for settings that are unset. The library reads no credential from the environment unless you
 *  call this. */
GUESTIP_API bool guestip_client_read_environment(GuestipClient *client, GuestipError **error);

typedef enum GUESTIP_ENUM_BASE {
    GUESTIP_LIBVIRT_EVENTS_NONE = 0,     /**< the default: libvirt is polled */
    GUESTIP_LIBVIRT_EVENTS_REGISTER = 1, /**< guestip registers libvirt's loop, and runs it */
    GUESTIP_LIBVIRT_EVENTS_CALLER = 2,   /**< you have registered one, and you run it */
} GuestipLibvirtEvents;

/** libvirt has one event loop for the whole process, so guestip uses it only when you say so. */
GUESTIP_API void guestip_client_set_libvirt_events(GuestipClient *client,
                                                   GuestipLibvirtEvents events);

/** Blocks until each VM is ready, failed, timed out or cancelled, and gives a result for each, in
 *  the order of the targets. A VM named twice has one result. A target that finds no VM has one
 *  too, and so has a count that is not reached. cancel may be NULL. Not for GUESTIP_MODE_WATCH. */
GUESTIP_API GuestipResults *guestip_client_wait(GuestipClient *client,
                                                const GuestipRequest *request,
                                                GuestipCancel *cancel, GuestipError **error);

/* Waiting from your own event loop */

typedef struct GuestipWait GuestipWait;
typedef struct GuestipEvent GuestipEvent;

typedef enum GUESTIP_ENUM_BASE {
    GUESTIP_EVENT_CHANGE = 0, /**< a VM's first result, or one with more than a new message */
    GUESTIP_EVENT_RESULT = 1, /**< a VM's final result: its last event */
    GUESTIP_EVENT_TRACE = 2,  /**< a line about an observation or a decision */
    GUESTIP_EVENT_END = 3,    /**< the wait's last event */
} GuestipEventType;

/** Asks for GUESTIP_EVENT_TRACE events. */
GUESTIP_API void guestip_request_set_trace(GuestipRequest *request, bool trace);

/** Starts a wait and returns at once. cancel may be NULL. */
GUESTIP_API GuestipWait *guestip_client_start(GuestipClient *client, const GuestipRequest *request,
                                              GuestipCancel *cancel, GuestipError **error);

/** Readable while there are events to take. Poll it; do not read or close it, and take it out of
 *  your loop before you free the wait. */
GUESTIP_API int guestip_wait_get_fd(const GuestipWait *wait);

/** The oldest event, or NULL if there is none now; never blocks. If you fall thousands of events
 *  behind, traces are dropped and a VM's changes are merged into its latest. */
GUESTIP_API GuestipEvent *guestip_wait_next_event(GuestipWait *wait);

/** Abandons the wait if it has not ended. */
GUESTIP_API void guestip_wait_free(GuestipWait *wait);

GUESTIP_API GuestipEventType guestip_event_get_type(const GuestipEvent *event);

/** Of a CHANGE or RESULT; else NULL. */
GUESTIP_API const GuestipResult *guestip_event_get_result(const GuestipEvent *event);

/** Of a CHANGE or RESULT: a number that tells the wait's VMs apart, since names can repeat. */
GUESTIP_API size_t guestip_event_get_serial(const GuestipEvent *event);

/** Of a TRACE: one printable line; else NULL. */
GUESTIP_API const char *guestip_event_get_text(const GuestipEvent *event);

GUESTIP_API void guestip_event_free(GuestipEvent *event);

/* Without a client */

/** The most that guestip reads of one reply or file, in bytes. */
#define GUESTIP_MAX_REPLY_SIZE 16777216

/** Judges a saved reply to the agent's guest-network-get-interfaces, for a VM called name. The
 *  request's targets are not used. A broken reply is a failed result with the reason "bad-reply".
 *  A request to settle, await a start or a new boot, or count is an error, and so is one for tags
 *  or host keys. */
GUESTIP_API GuestipResult *guestip_check(const GuestipRequest *request, const char *name,
                                         const void *reply, size_t size, GuestipError **error);

/** Those of the NULL-terminated addresses (a "/PREFIX" may follow each) that meet an either-family
 *  rule: canonical, each once, best first, NULL-terminated. Text that is no address is skipped.
 *  Free the list with guestip_strings_free(). */
GUESTIP_API char **guestip_filter(const char *const *addresses, const char *rule,
                                  GuestipError **error);
GUESTIP_API void guestip_strings_free(char **strings);

/** Reads a time: seconds, or like "500ms", "90s", "1.5m", "2m30s", "1h". */
GUESTIP_API bool guestip_parse_time(const char *text, uint64_t *milliseconds, GuestipError **error);

/** A copy of text with control characters, line breaks and bad UTF-8 written as escapes. Free it
 *  with free(). */
GUESTIP_API char *guestip_printable(const char *text);

#ifdef __cplusplus
}
#endif

#endif
