/* A scan is one reading of the cluster's list of guests, with the questions to nodes that follow
 * it.
 *
 * The cluster's list is cheap, and its ids and nodes are current. But its names are up to 10 s old,
 * it has no name for a new guest or for one whose node has been down for five minutes, and it has
 * no UUIDs. The nodes have those, and a scan asks them only when its caller needs it.
 *
 * A request to a node that hangs takes 30 s to fail. So the caller says how long a node may be
 * silent (max_silence), and after that it goes by the cluster's list for that node's guests. */
#pragma once

#include "hypervisors/proxmox/api/requests.h"
#include "hypervisors/proxmox/guest-list.h"

/* The max_silence for a node whose answer will most likely only confirm the cluster's list. */
#define PROXMOX_SHORT_SILENCE SECONDS(2)

/* The max_silence for a node whose answer may decide a search. A healthy node can keep a request
 * waiting for 3 s behind a call to a silent agent, and this is longer. */
#define PROXMOX_LONG_SILENCE SECONDS(5)

/* What the scans of one cluster share. It must outlive them. */
typedef struct {
    ProxmoxApi *api;
    Loop *loop;
    GHashTable *activity; /* by a node's name: since when it has left requests unanswered */
    int64_t next_scan_at; /* the earliest time at which the cluster's list should be read again */
} ProxmoxScanner;

typedef struct ProxmoxScan ProxmoxScan;

/* Called when the list has been read, and again whenever a node has answered or has been silent
 * for too long. It returns whether it still waits for something. If error is set, it must return
 * false. */
typedef bool (*ProxmoxScanFunc)(ProxmoxScan *scan, const GError *error, void *data);

/* Starts a scan, which frees itself when its last request has ended. */
void proxmox_scan_start(ProxmoxScanner *scanner, ProxmoxScanFunc progress, void *data);

/* Gives the guests as they are known so far. */
ProxmoxGuestList *proxmox_scan_guests(const ProxmoxScan *scan);

/* The scan asks which nodes are offline as soon as its caller waits. Until it knows, the caller
 * must not use the functions that ask nodes. */
bool proxmox_scan_knows_offline_nodes(const ProxmoxScan *scan);
bool proxmox_scan_node_is_offline(const ProxmoxScan *scan, const ProxmoxGuest *guest);

/* Each of the next three functions sends the requests that it needs, once, and tells whether the
 * caller should still wait for their answers. This one reads each VM's config for its UUID. */
bool proxmox_scan_await_uuids(ProxmoxScan *scan, int64_t max_silence);

/* Has the nodes of those guests confirm their names and states. */
bool proxmox_scan_await_nodes_of(const ProxmoxScan *scan, const GPtrArray *guests,
                                 int64_t max_silence);

/* Asks for the names that the cluster's list lacks. With of_all_guests it asks for every name,
 * since any guest may have been renamed. */
bool proxmox_scan_await_other_names(const ProxmoxScan *scan, bool of_all_guests,
                                    int64_t max_silence);

/* Gives a PASSING_ERROR if a node has failed or is silent, so that a guest which was not found may
 * exist all the same. Otherwise it gives NULL. */
GError *proxmox_scan_why_incomplete(const ProxmoxScan *scan);

/* Gives sentences for the user on why a guest may be missing, such as a lack of privileges. */
char *proxmox_scan_explain_absence(const ProxmoxScan *scan);
