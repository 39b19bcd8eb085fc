/* One reading of the cluster's list, and the questions to nodes that its searches need.
 *
 * The cluster's list is cheap, and has live ids and nodes, but its names are up to 10 s old and a
 * new guest has none. So a name is confirmed by the node that seems to hold it, and every node is
 * asked before the answer is "none". No list has UUIDs: they take a config for each VM.
 *
 * A request for a node that hangs takes 30 s to fail, so a search waits only a little for a silent
 * node, and then goes by the cluster's list for that node's guests. */
#include "hypervisors/proxmox/scan.h"

#include "hypervisors/proxmox/api/property.h"

enum {
    MAX_NODES = 256,
    N_KINDS = 2, /* VMs and containers, indexed by Guest.is_container */
};

static const int64_t shortest_listing_interval = MILLISECONDS(200);
static const int64_t listing_interval_per_guest = 100;

/* For a node whose answer will most likely confirm the cluster's list. */
static const int64_t short_patience = SECONDS(2);

/* For a node whose answer may well decide the search. It outlasts a call to a silent agent, behind
 * which a sound node can keep us waiting for 3 s. */
static const int64_t long_patience = SECONDS(5);

/* The requests of all rounds to one node. */
typedef struct {
    unsigned n_requests;
    int64_t silent_since; /* counts only while there are requests */
} Activity;

typedef struct {
    Rounds *shared;
    GPtrArray *searches; /* not yet answered */
    Listing *listing;
    GHashTable *nodes;   /* of RoundNode, by name: those that hold guests */
    unsigned n_requests; /* under way */
    Timer patience;

    bool knows_offline_nodes;
    bool asked_uuids;
    GError *trouble; /* of a follow-up: what was not found may yet exist */
    GError *failure; /* ends every search */
} Round;

typedef struct {
    Round *round;
    const char *name;
    Activity *activity;
    unsigned n_requests;

    bool is_offline;
    bool hangs; /* it has left an earlier round unanswered, so more requests would only pile up */
    bool has_guests[N_KINDS];
    bool has_nameless[N_KINDS];
    bool was_asked[N_KINDS];
} RoundNode;

typedef struct {
    RoundNode *node;
    Guest *guest;
} UuidRequest;

static void proceed(void *data);

void search_answer(Search *search, const SearchResult *result)
{
    search->done(result, search->data);
    g_free(search->text);
    g_free(search);
}

void searches_fail(GPtrArray *searches, const GError *error)
{
    const SearchResult result = { .error = error };

    for (unsigned i = 0; i < searches->len; i++)
        search_answer(searches->pdata[i], &result);
    g_ptr_array_set_size(searches, 0);
}

static int64_t now(const Round *round)
{
    return loop_now(round->shared->loop);
}

/* Asking */

static void ask(Round *round, const ProxmoxRequest *request, ProxmoxDone done, void *data)
{
    round->n_requests++;
    proxmox_api_send(round->shared->api, request, done, data);
}

/* Takes over the reply. A node that refuses us has nothing that we could see. */
static void end_follow_up(Round *round, ProxmoxReply *reply)
{
    const bool closing = g_error_matches(reply->error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    GError **place = closing ? &round->failure : &round->trouble;

    if (reply->error && reply->status != 403 && !*place)
        *place = g_steal_pointer(&reply->error);
    proxmox_reply_free(reply);
    round->n_requests--;
}

static bool can_be_asked(const RoundNode *node)
{
    return !node->is_offline && !node->hangs;
}

static void ask_node(RoundNode *node, const ProxmoxRequest *request, ProxmoxDone done, void *data)
{
    node->n_requests++;
    if (node->activity->n_requests++ == 0)
        node->activity->silent_since = now(node->round);
    ask(node->round, request, done, data);
}

/* Takes over the reply. */
static void end_node_request(RoundNode *node, ProxmoxReply *reply)
{
    if (!reply->error)
        node->activity->silent_since = now(node->round);
    node->activity->n_requests--;
    end_follow_up(node->round, reply);
    if (--node->n_requests == 0)
        proceed(node->round);
}

static void take_node_row(json_object *row, void *data)
{
    const RoundNode *node = data;
    listing_correct(node->round->listing, row);
}

static void on_node_list(ProxmoxReply *reply, void *node)
{
    end_node_request(node, reply);
}

static void ask_for_list(RoundNode *node, bool of_containers)
{
    if (node->was_asked[of_containers] || !can_be_asked(node))
        return;

    g_autofree char *path = proxmox_path("nodes", node->name, of_containers ? "lxc" : "qemu", NULL);
    const ProxmoxRequest request = { .path = path, .take_row = take_node_row };
    node->was_asked[of_containers] = true;
    ask_node(node, &request, on_node_list, node);
}

static RoundNode *node_of(const Round *round, const Guest *guest)
{
    return g_hash_table_lookup(round->nodes, guest->node);
}

static void on_uuid(ProxmoxReply *reply, void *data)
{
    g_autofree UuidRequest *request = data;
    g_autoptr(GHashTable) smbios =
        proxmox_properties_parse(json_member_string(reply->data, "smbios1"), NULL);

    request->guest->uuid = g_strdup(g_hash_table_lookup(smbios, "uuid"));
    end_node_request(request->node, reply);
}

static void ask_for_uuids(Round *round)
{
    const GPtrArray *guests = round->listing->guests;

    for (unsigned i = 0; !round->asked_uuids && i < guests->len; i++) {
        const UuidRequest request = { node_of(round, guests->pdata[i]), guests->pdata[i] };
        if (request.guest->is_container || !can_be_asked(request.node))
            continue;

        g_autofree char *path = guest_path(request.guest, "config");
        ask_node(request.node, &(ProxmoxRequest){ .path = path }, on_uuid,
                 g_memdup2(&request, sizeof request));
    }
    round->asked_uuids = true;
}

/* Waiting. These functions ask what a search still needs, and return whether it should wait. */

static bool await_node(RoundNode *node, int64_t patience)
{
    return node->n_requests > 0 &&
           !timer_await(&node->round->patience, node->activity->silent_since + patience);
}

static bool await_uuids(Round *round, int64_t patience)
{
    g_autoptr(GList) nodes = g_hash_table_get_values(round->nodes);
    bool waits = false;

    ask_for_uuids(round);
    for (const GList *link = nodes; link; link = link->next)
        waits |= await_node(link->data, patience);
    return waits;
}

static bool await_nodes_of(const Round *round, const GPtrArray *guests, int64_t patience)
{
    bool waits = false;

    for (unsigned i = 0; i < guests->len; i++) {
        const Guest *guest = guests->pdata[i];
        RoundNode *node = node_of(round, guest);

        ask_for_list(node, guest->is_container);
        waits |= !guest->is_live && await_node(node, patience);
    }
    return waits;
}

/* A nameless guest may turn out to have any name, and so may a renamed one. */
static bool await_other_names(const Round *round, bool of_all_guests, int64_t patience)
{
    g_autoptr(GList) nodes = g_hash_table_get_values(round->nodes);
    bool waits = false;

    for (const GList *link = nodes; link; link = link->next) {
        RoundNode *node = link->data;

        for (int kind = 0; kind < N_KINDS; kind++) {
            if (!(of_all_guests ? node->has_guests[kind] : node->has_nameless[kind]))
                continue;
            ask_for_list(node, kind);
            waits |= await_node(node, patience);
        }
    }
    return waits;
}

static bool is_id(const Round *round, const char *text)
{
    return g_hash_table_contains(round->listing->by_id, text);
}

static bool await_what_search_needs(Round *round, Search *search)
{
    if (search->wants_only_node && is_id(round, search->text))
        return false;
    if (!round->knows_offline_nodes)
        return true;

    bool by_pattern = false;
    g_autoptr(GPtrArray) selected = listing_select(round->listing, search->text, &by_pattern);

    /* Once a name or a UUID has its guest, other nodes can add only an unlikely twin. */
    const int64_t for_others = selected->len > 0 && !by_pattern ? short_patience : long_patience;
    if (g_uuid_string_is_valid(search->text) && await_uuids(round, for_others))
        return true;

    const bool waits = await_nodes_of(round, selected, by_pattern ? short_patience : long_patience);
    if (is_id(round, search->text))
        return waits;

    search->asks_all_nodes |= selected->len == 0;
    return await_other_names(round, search->asks_all_nodes, for_others) || waits;
}

/* Answering */

static gboolean node_is_offline(void *name, void *value, void *data)
{
    const RoundNode *node = value;
    return node->is_offline;
}

static gboolean node_is_silent(void *name, void *value, void *data)
{
    const RoundNode *node = value;
    return !node->is_offline && (node->hangs || node->n_requests > 0);
}

static char *explain_absence(const Round *round)
{
    GString *note = g_string_new(NULL);

    if (round->listing->guests->len == 0)
        g_string_append(note, "Proxmox lists no VM at all for these credentials. ");
    g_string_append(note, "A VM is hidden without the privilege VM.Audit on it, which a token "
                          "needs as well as its user.");
    if (g_hash_table_find(round->nodes, node_is_offline, NULL))
        g_string_append(note, " A node is offline, and its VMs may be known only by their ids.");
    return g_string_free(note, false);
}

/* Why a guest that was not found may yet exist; NULL if it is certainly absent. */
static GError *doubt_absence(const Round *round)
{
    const RoundNode *silent = g_hash_table_find(round->nodes, node_is_silent, NULL);

    if (silent)
        return g_error_new(PASSING_ERROR, REASON_UNREACHABLE,
                           "No node that answers has the VM, and node %s does not answer. Check "
                           "that node.",
                           silent->name);
    if (round->trouble)
        return g_error_new_literal(PASSING_ERROR, round->trouble->code, round->trouble->message);
    return NULL;
}

static void remember_guest(const Round *round, Guest *guest, const char *text)
{
    const bool was_found_by_name = !is_id(round, text) && !g_uuid_string_is_valid(text);

    if (was_found_by_name && !guest->is_live && !guest->unconfirmed_text)
        guest->unconfirmed_text = g_strdup(text);
    guest->node_is_offline = node_of(round, guest)->is_offline;
    g_hash_table_replace(round->shared->found, guest->id, guest_ref(guest));
}

static void answer_from_listing(Round *round, Search *search)
{
    bool by_pattern = false;
    g_autoptr(GPtrArray) guests = listing_select(round->listing, search->text, &by_pattern);
    g_autoptr(GError) doubt = guests->len == 0 ? doubt_absence(round) : NULL;

    if (doubt) {
        search_answer(search, &(SearchResult){ .error = doubt });
        return;
    }

    for (unsigned i = 0; i < guests->len; i++)
        remember_guest(round, guests->pdata[i], search->text);
    g_autofree char *note = explain_absence(round);
    search_answer(search,
                  &(SearchResult){ .guests = guests, .by_pattern = by_pattern, .note = note });
}

static void answer_what_is_ready(Round *round)
{
    g_autoptr(GPtrArray) searches = round->searches;

    round->searches = g_ptr_array_new();
    for (unsigned i = 0; i < searches->len; i++) {
        if (await_what_search_needs(round, searches->pdata[i]))
            g_ptr_array_add(round->searches, searches->pdata[i]);
        else
            answer_from_listing(round, searches->pdata[i]);
    }
}

/* The round's course */

static void round_free(Round *round)
{
    timer_stop(&round->patience);
    g_ptr_array_unref(round->searches);
    g_hash_table_unref(round->nodes);
    listing_free(round->listing);
    g_clear_error(&round->trouble);
    g_clear_error(&round->failure);
    g_free(round);
}

static void take_status_row(json_object *row, void *data)
{
    const Round *round = data;
    const char *name = json_member_string(row, "node");
    RoundNode *node = name ? g_hash_table_lookup(round->nodes, name) : NULL;

    if (node)
        node->is_offline = g_strcmp0(json_member_string(row, "status"), "offline") == 0;
}

static void on_statuses(ProxmoxReply *reply, void *data)
{
    Round *round = data;

    round->knows_offline_nodes = true;
    end_follow_up(round, reply);
    proceed(round);
}

/* A round lasts until its last request has ended, which can be long after its last search. */
static void proceed(void *data)
{
    static const ProxmoxRequest statuses = { .path = "/nodes", .take_row = take_status_row };
    Round *round = data;

    if (round->failure)
        searches_fail(round->searches, round->failure);
    answer_what_is_ready(round);

    if (round->searches->len > 0 && !round->knows_offline_nodes)
        ask(round, &statuses, on_statuses, round);
    if (round->n_requests == 0)
        round_free(round);
}

static RoundNode *add_node(Round *round, const char *name)
{
    Activity *activity = g_hash_table_lookup(round->shared->activity, name);
    if (!activity) {
        activity = g_new0(Activity, 1);
        g_hash_table_insert(round->shared->activity, g_strdup(name), activity);
    }

    RoundNode *node = g_new0(RoundNode, 1);
    node->round = round;
    node->name = name;
    node->activity = activity;
    node->hangs = activity->n_requests > 0 && now(round) - activity->silent_since >= long_patience;
    g_hash_table_insert(round->nodes, (char *)name, node);
    return node;
}

static void add_nodes(Round *round, GError **error)
{
    for (unsigned i = 0; i < round->listing->guests->len; i++) {
        const Guest *guest = round->listing->guests->pdata[i];
        RoundNode *node = node_of(round, guest);

        if (!node && g_hash_table_size(round->nodes) == MAX_NODES) {
            g_set_error(error, REASON_ERROR, REASON_BAD_REPLY,
                        "The cluster's list is over the limit of %d nodes.", MAX_NODES);
            return;
        }
        if (!node)
            node = add_node(round, guest->node);
        node->has_guests[guest->is_container] = true;
        node->has_nameless[guest->is_container] |= !guest->name;
    }
}

static void take_listing_row(json_object *row, void *data)
{
    const Round *round = data;
    listing_add(round->listing, row);
}

static void on_listing(ProxmoxReply *given, void *data)
{
    g_autoptr(ProxmoxReply) reply = given;
    Round *round = data;

    round->n_requests--;
    round->failure = g_steal_pointer(&reply->error);
    if (!round->failure && !json_object_is_type(reply->data, json_type_array))
        g_set_error(&round->failure, REASON_ERROR, REASON_BAD_REPLY,
                    "The reply to /cluster/resources is not a list. Check the URI.");

    if (!round->failure) {
        round->shared->rested_at += listing_interval_per_guest * round->listing->guests->len;
        listing_sort(round->listing);
        add_nodes(round, &round->failure);
    }
    proceed(round);
}

void round_start(Rounds *rounds, GPtrArray *searches)
{
    static const char *const parameters[] = { "type", "vm", NULL };
    static const ProxmoxRequest request = {
        .path = "/cluster/resources",
        .parameters = parameters,
        .take_row = take_listing_row,
    };

    Round *round = g_new0(Round, 1);
    round->shared = rounds;
    round->searches = searches;
    round->listing = listing_new();
    round->nodes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    timer_init(&round->patience, rounds->loop, proceed, round);

    rounds->rested_at = now(round) + shortest_listing_interval;
    ask(round, &request, on_listing, round);
}
