/* Reads the cluster's list of guests, and then asks the nodes for what that list lacks. */
#include "hypervisors/proxmox/scan.h"

#include "hypervisors/proxmox/api/property.h"

enum {
    MAX_NODES = 256,
    N_KINDS = 2, /* VMs and containers, indexed by ProxmoxGuest.is_container */
};

static const int64_t shortest_scan_interval = MILLISECONDS(200);
static const int64_t scan_interval_per_guest = 100;

/* The requests of all scans that one node has not answered yet. */
typedef struct {
    unsigned n_requests;
    int64_t silent_since; /* counts only while there are requests */
} NodeActivity;

struct ProxmoxScan {
    ProxmoxScanner *scanner;
    ProxmoxScanFunc progress; /* NULL once the caller needs nothing more */
    void *data;
    ProxmoxGuestList *list;
    GHashTable *nodes;   /* of ScannedNode, by name: those that hold guests */
    unsigned n_requests; /* under way */
    Timer silence_timer;

    bool knows_offline_nodes;
    bool asked_uuids;
    GError *node_error; /* the first error of a request after the cluster's list */
    GError *failure;    /* the list could not be read, or the client is closing */
};

typedef struct {
    ProxmoxScan *scan;
    const char *name;
    NodeActivity *activity;
    unsigned n_requests;

    bool is_offline;
    bool hangs; /* it has not answered an earlier scan, so more requests would only pile up */
    bool has_guests[N_KINDS];
    bool has_nameless[N_KINDS];
    bool was_asked[N_KINDS];
} ScannedNode;

typedef struct {
    ScannedNode *node;
    ProxmoxGuest *guest;
} UuidRequest;

static void proceed(void *data);

static int64_t now(const ProxmoxScan *scan)
{
    return loop_now(scan->scanner->loop);
}

static void ask(ProxmoxScan *scan, const ProxmoxRequest *request, ProxmoxDone done, void *data)
{
    scan->n_requests++;
    proxmox_api_send(scan->scanner->api, request, done, data);
}

/* Notes the outcome of a request after the cluster's list, and frees the reply. A 403 is no error,
 * since such a node has no guest that this user could see. */
static void end_follow_up(ProxmoxScan *scan, ProxmoxReply *reply)
{
    const bool closing = g_error_matches(reply->error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    GError **place = closing ? &scan->failure : &scan->node_error;

    if (reply->error && reply->status != 403 && !*place)
        *place = g_steal_pointer(&reply->error);
    proxmox_reply_free(reply);
    scan->n_requests--;
}

static bool can_be_asked(const ScannedNode *node)
{
    return !node->is_offline && !node->hangs;
}

static void ask_node(ScannedNode *node, const ProxmoxRequest *request, ProxmoxDone done, void *data)
{
    node->n_requests++;
    if (node->activity->n_requests++ == 0)
        node->activity->silent_since = now(node->scan);
    ask(node->scan, request, done, data);
}

/* Notes that a node has answered or failed, and frees the reply. */
static void end_node_request(ScannedNode *node, ProxmoxReply *reply)
{
    if (!reply->error)
        node->activity->silent_since = now(node->scan);
    node->activity->n_requests--;
    end_follow_up(node->scan, reply);
    if (--node->n_requests == 0)
        proceed(node->scan);
}

static void take_node_row(json_object *row, void *data)
{
    const ScannedNode *node = data;
    proxmox_guest_list_update(node->scan->list, row);
}

static void on_node_list(ProxmoxReply *reply, void *node)
{
    end_node_request(node, reply);
}

static void ask_for_list(ScannedNode *node, bool of_containers)
{
    if (node->was_asked[of_containers] || !can_be_asked(node))
        return;

    g_autofree char *path = proxmox_path("nodes", node->name, of_containers ? "lxc" : "qemu", NULL);
    const ProxmoxRequest request = { .path = path, .take_row = take_node_row };
    node->was_asked[of_containers] = true;
    ask_node(node, &request, on_node_list, node);
}

static ScannedNode *node_of(const ProxmoxScan *scan, const ProxmoxGuest *guest)
{
    return g_hash_table_lookup(scan->nodes, guest->node);
}

static void on_uuid(ProxmoxReply *reply, void *data)
{
    g_autofree UuidRequest *request = data;
    g_autoptr(GHashTable) smbios =
        proxmox_properties_parse(json_member_string(reply->data, "smbios1"), NULL);

    request->guest->uuid = g_strdup(g_hash_table_lookup(smbios, "uuid"));
    end_node_request(request->node, reply);
}

static void ask_for_uuids(ProxmoxScan *scan)
{
    const GPtrArray *guests = scan->list->guests;

    for (unsigned i = 0; !scan->asked_uuids && i < guests->len; i++) {
        const UuidRequest request = { node_of(scan, guests->pdata[i]), guests->pdata[i] };
        if (request.guest->is_container || !can_be_asked(request.node))
            continue;

        g_autofree char *path = proxmox_guest_path(request.guest, "config");
        ask_node(request.node, &(ProxmoxRequest){ .path = path }, on_uuid,
                 g_memdup2(&request, sizeof request));
    }
    scan->asked_uuids = true;
}

static bool await_node(ScannedNode *node, int64_t max_silence)
{
    return node->n_requests > 0 &&
           !timer_await(&node->scan->silence_timer, node->activity->silent_since + max_silence);
}

bool proxmox_scan_await_uuids(ProxmoxScan *scan, int64_t max_silence)
{
    g_autoptr(GList) nodes = g_hash_table_get_values(scan->nodes);
    bool waits = false;

    ask_for_uuids(scan);
    for (const GList *link = nodes; link; link = link->next)
        waits |= await_node(link->data, max_silence);
    return waits;
}

bool proxmox_scan_await_nodes_of(const ProxmoxScan *scan, const GPtrArray *guests,
                                 int64_t max_silence)
{
    bool waits = false;

    for (unsigned i = 0; i < guests->len; i++) {
        const ProxmoxGuest *guest = guests->pdata[i];
        ScannedNode *node = node_of(scan, guest);

        ask_for_list(node, guest->is_container);
        waits |= !guest->is_live && await_node(node, max_silence);
    }
    return waits;
}

bool proxmox_scan_await_other_names(const ProxmoxScan *scan, bool of_all_guests,
                                    int64_t max_silence)
{
    g_autoptr(GList) nodes = g_hash_table_get_values(scan->nodes);
    bool waits = false;

    for (const GList *link = nodes; link; link = link->next) {
        ScannedNode *node = link->data;

        for (int kind = 0; kind < N_KINDS; kind++) {
            if (!(of_all_guests ? node->has_guests[kind] : node->has_nameless[kind]))
                continue;
            ask_for_list(node, kind);
            waits |= await_node(node, max_silence);
        }
    }
    return waits;
}

static gboolean node_is_offline(void *name, void *value, void *data)
{
    const ScannedNode *node = value;
    return node->is_offline;
}

static gboolean node_is_silent(void *name, void *value, void *data)
{
    const ScannedNode *node = value;
    return !node->is_offline && (node->hangs || node->n_requests > 0);
}

char *proxmox_scan_explain_absence(const ProxmoxScan *scan)
{
    GString *note = g_string_new(NULL);

    if (scan->list->guests->len == 0)
        g_string_append(note, "Proxmox lists no VM at all for these credentials. ");
    g_string_append(note, "A VM is hidden without the privilege VM.Audit on it, which a token "
                          "needs as well as its user.");
    if (g_hash_table_find(scan->nodes, node_is_offline, NULL))
        g_string_append(note, " A node is offline, and its VMs may be known only by their ids.");
    return g_string_free(note, false);
}

GError *proxmox_scan_why_incomplete(const ProxmoxScan *scan)
{
    const ScannedNode *silent = g_hash_table_find(scan->nodes, node_is_silent, NULL);

    if (silent)
        return g_error_new(PASSING_ERROR, REASON_UNREACHABLE,
                           "No node that answers has the VM, and node %s does not answer. Check "
                           "that node.",
                           silent->name);
    return scan->node_error ? error_copy_as_passing(scan->node_error) : NULL;
}

ProxmoxGuestList *proxmox_scan_guests(const ProxmoxScan *scan)
{
    return scan->list;
}

bool proxmox_scan_knows_offline_nodes(const ProxmoxScan *scan)
{
    return scan->knows_offline_nodes;
}

bool proxmox_scan_node_is_offline(const ProxmoxScan *scan, const ProxmoxGuest *guest)
{
    return node_of(scan, guest)->is_offline;
}

static void scan_free(ProxmoxScan *scan)
{
    timer_stop(&scan->silence_timer);
    g_hash_table_unref(scan->nodes);
    proxmox_guest_list_free(scan->list);
    g_clear_error(&scan->node_error);
    g_clear_error(&scan->failure);
    g_free(scan);
}

static void take_status_row(json_object *row, void *data)
{
    const ProxmoxScan *scan = data;
    const char *name = json_member_string(row, "node");
    ScannedNode *node = name ? g_hash_table_lookup(scan->nodes, name) : NULL;

    if (node)
        node->is_offline = g_strcmp0(json_member_string(row, "status"), "offline") == 0;
}

static void on_statuses(ProxmoxReply *reply, void *data)
{
    ProxmoxScan *scan = data;

    scan->knows_offline_nodes = true;
    end_follow_up(scan, reply);
    proceed(scan);
}

/* Lets the caller go on. The scan lasts until its last request has ended, which can be long after
 * the caller has stopped waiting. */
static void proceed(void *data)
{
    static const ProxmoxRequest statuses = { .path = "/nodes", .take_row = take_status_row };
    ProxmoxScan *scan = data;

    if (scan->progress && !scan->progress(scan, scan->failure, scan->data))
        scan->progress = NULL;
    if (scan->progress && !scan->knows_offline_nodes)
        ask(scan, &statuses, on_statuses, scan);
    if (scan->n_requests == 0)
        scan_free(scan);
}

static ScannedNode *add_node(ProxmoxScan *scan, const char *name)
{
    NodeActivity *activity = g_hash_table_lookup(scan->scanner->activity, name);
    if (!activity) {
        activity = g_new0(NodeActivity, 1);
        g_hash_table_insert(scan->scanner->activity, g_strdup(name), activity);
    }

    ScannedNode *node = g_new0(ScannedNode, 1);
    node->scan = scan;
    node->name = name;
    node->activity = activity;
    node->hangs =
        activity->n_requests > 0 && now(scan) - activity->silent_since >= PROXMOX_LONG_SILENCE;
    g_hash_table_insert(scan->nodes, (char *)name, node);
    return node;
}

static void add_nodes(ProxmoxScan *scan, GError **error)
{
    for (unsigned i = 0; i < scan->list->guests->len; i++) {
        const ProxmoxGuest *guest = scan->list->guests->pdata[i];
        ScannedNode *node = node_of(scan, guest);

        if (!node && g_hash_table_size(scan->nodes) == MAX_NODES) {
            g_set_error(error, REASON_ERROR, REASON_BAD_REPLY,
                        "The cluster's list is over the limit of %d nodes.", MAX_NODES);
            return;
        }
        if (!node)
            node = add_node(scan, guest->node);
        node->has_guests[guest->is_container] = true;
        node->has_nameless[guest->is_container] |= !guest->name;
    }
}

static void take_cluster_row(json_object *row, void *data)
{
    const ProxmoxScan *scan = data;
    proxmox_guest_list_add(scan->list, row);
}

static void on_cluster_list(ProxmoxReply *given, void *data)
{
    g_autoptr(ProxmoxReply) reply = given;
    ProxmoxScan *scan = data;

    scan->n_requests--;
    scan->failure = g_steal_pointer(&reply->error);
    if (!scan->failure && !json_object_is_type(reply->data, json_type_array))
        g_set_error(&scan->failure, REASON_ERROR, REASON_BAD_REPLY,
                    "The reply to /cluster/resources is not a list. Check the URI.");

    if (!scan->failure) {
        scan->scanner->next_scan_at += scan_interval_per_guest * scan->list->guests->len;
        proxmox_guest_list_sort(scan->list);
        add_nodes(scan, &scan->failure);
    }
    proceed(scan);
}

void proxmox_scan_start(ProxmoxScanner *scanner, ProxmoxScanFunc progress, void *data)
{
    static const char *const parameters[] = { "type", "vm", NULL };
    static const ProxmoxRequest request = {
        .path = "/cluster/resources",
        .parameters = parameters,
        .take_row = take_cluster_row,
    };

    ProxmoxScan *scan = g_new0(ProxmoxScan, 1);
    scan->scanner = scanner;
    scan->progress = progress;
    scan->data = data;
    scan->list = proxmox_guest_list_new();
    scan->nodes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    timer_init(&scan->silence_timer, scanner->loop, proceed, scan);

    scanner->next_scan_at = now(scan) + shortest_scan_interval;
    ask(scan, &request, on_cluster_list, scan);
}
