/* Searches for guests anywhere in the cluster.
 *
 * The cluster's list is cheap, and has live ids and nodes, but its names are up to 10 s old and a
 * new guest has none. So a name is confirmed by the node that seems to hold it, and every node is
 * asked before the answer is "none". No list has UUIDs: they take a config for each VM. */
#include "hypervisors/proxmox/inventory.h"

#include "hypervisors/proxmox/property.h"

static const int64_t shortest_listing_interval = MILLISECONDS(200);
static const int64_t listing_interval_per_guest = 100;

struct Inventory {
    ProxmoxApi *api;
    Loop *loop;
    GPtrArray *searches; /* for the next round */
    Timer next_round;
    int64_t rested_at;
    GHashTable *found; /* of Guest, by id */
};

typedef struct {
    char *text;
    SearchDone done;
    void *data;
} Search;

/* One listing, and the follow-up requests that its searches need. */
typedef struct {
    Inventory *inventory;
    GPtrArray *searches; /* not yet answered */
    Listing *listing;
    unsigned n_requests; /* under way */

    GHashTable *offline_nodes; /* NULL until asked */
    GHashTable *asked_lists;   /* paths of the nodes' own lists */
    bool asked_all_lists;
    bool asked_uuids;

    GError *trouble; /* of a follow-up: what was not found may yet exist */
    GError *failure; /* ends every search */
} Round;

typedef struct {
    Round *round;
    Guest *guest;
} UuidRequest;

static void proceed(Round *round);

static void answer(Search *search, const SearchResult *result)
{
    search->done(result, search->data);
    g_free(search->text);
    g_free(search);
}

static void fail_searches(GPtrArray *searches, const GError *error)
{
    const SearchResult result = { .error = error };

    for (unsigned i = 0; i < searches->len; i++)
        answer(searches->pdata[i], &result);
    g_ptr_array_set_size(searches, 0);
}

static void round_free(Round *round)
{
    g_ptr_array_unref(round->searches);
    g_clear_pointer(&round->listing, listing_free);
    g_clear_pointer(&round->offline_nodes, g_hash_table_unref);
    g_hash_table_unref(round->asked_lists);
    g_clear_error(&round->trouble);
    g_clear_error(&round->failure);
    g_free(round);
}

static void ask(Round *round, const char *path, ProxmoxDone done, void *data)
{
    const ProxmoxRequest request = { .path = path };

    round->n_requests++;
    proxmox_api_send(round->inventory->api, &request, done, data);
}

/* Takes over the reply. A node that refuses us has nothing that we could see. */
static void end_follow_up(Round *round, ProxmoxReply *reply)
{
    const bool closing = g_error_matches(reply->error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    GError **place = closing ? &round->failure : &round->trouble;

    if (reply->error && reply->status != 403 && !*place)
        *place = g_steal_pointer(&reply->error);
    proxmox_reply_free(reply);
    if (--round->n_requests == 0)
        proceed(round);
}

static void on_nodes(ProxmoxReply *reply, void *data)
{
    Round *round = data;
    const bool is_list = json_object_is_type(reply->data, json_type_array);

    round->offline_nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; is_list && i < json_object_array_length(reply->data); i++) {
        json_object *row = json_object_array_get_idx(reply->data, i);
        const char *node = json_member_string(row, "node");

        if (node && g_strcmp0(json_member_string(row, "status"), "offline") == 0)
            g_hash_table_add(round->offline_nodes, g_strdup(node));
    }
    end_follow_up(round, reply);
}

static void on_node_list(ProxmoxReply *reply, void *data)
{
    Round *round = data;
    listing_correct(round->listing, reply->data);
    end_follow_up(round, reply);
}

static void on_uuid(ProxmoxReply *reply, void *data)
{
    g_autofree UuidRequest *request = data;
    g_autoptr(GHashTable) smbios =
        proxmox_properties_parse(json_member_string(reply->data, "smbios1"), NULL);

    request->guest->uuid = g_strdup(g_hash_table_lookup(smbios, "uuid"));
    end_follow_up(request->round, reply);
}

/* A request for a dead node can take 30 s to fail. */
static bool is_reachable(const Round *round, const Guest *guest)
{
    return !g_hash_table_contains(round->offline_nodes, guest->node);
}

static void ask_node_of(Round *round, const Guest *guest)
{
    if (guest->is_live || !is_reachable(round, guest))
        return;

    char *path = proxmox_path("nodes", guest->node, guest_kind(guest), NULL);
    if (g_hash_table_add(round->asked_lists, path))
        ask(round, path, on_node_list, round);
}

static void ask_for_uuids(Round *round)
{
    const GPtrArray *guests = round->listing->guests;

    round->asked_uuids = true;
    for (unsigned i = 0; i < guests->len; i++) {
        const UuidRequest request = { round, guests->pdata[i] };
        if (request.guest->is_container || !is_reachable(round, request.guest))
            continue;

        g_autofree char *path = guest_path(request.guest, "config");
        ask(round, path, on_uuid, g_memdup2(&request, sizeof request));
    }
}

static void ask_what_search_needs(Round *round, const Search *search)
{
    if (g_uuid_string_is_valid(search->text) && !round->asked_uuids) {
        ask_for_uuids(round);
        return;
    }

    bool by_pattern = false;
    g_autoptr(GPtrArray) selected = listing_select(round->listing, search->text, &by_pattern);
    const GPtrArray *guests = selected;

    if (selected->len == 0 && !round->asked_all_lists) {
        round->asked_all_lists = true;
        guests = round->listing->guests;
    }
    for (unsigned i = 0; i < guests->len; i++)
        ask_node_of(round, guests->pdata[i]);
}

static void ask_what_is_needed(Round *round)
{
    if (!round->offline_nodes) {
        ask(round, "/nodes", on_nodes, round);
        return;
    }

    /* A nameless guest may turn out to have any name. */
    const GPtrArray *guests = round->listing->guests;
    for (unsigned i = 0; i < guests->len; i++) {
        const Guest *guest = guests->pdata[i];
        if (!guest->name)
            ask_node_of(round, guest);
    }
    for (unsigned i = 0; i < round->searches->len; i++)
        ask_what_search_needs(round, round->searches->pdata[i]);
}

static char *explain_absence(const Round *round)
{
    GString *note = g_string_new(NULL);

    if (round->listing->guests->len == 0)
        g_string_append(note, "Proxmox lists no VM at all for these credentials. ");
    g_string_append(note, "A VM is hidden without the privilege VM.Audit on it, which a token "
                          "needs as well as its user.");
    if (round->offline_nodes && g_hash_table_size(round->offline_nodes) > 0)
        g_string_append(note, " A node is offline, and its VMs may be known only by their ids.");
    return g_string_free(note, false);
}

static void answer_from_listing(Round *round, Search *search)
{
    bool by_pattern = false;
    g_autoptr(GPtrArray) guests = listing_select(round->listing, search->text, &by_pattern);

    if (guests->len == 0 && round->trouble) {
        g_autoptr(GError) error = g_error_copy(round->trouble);
        error->domain = PASSING_ERROR;
        answer(search, &(SearchResult){ .error = error });
        return;
    }

    for (unsigned i = 0; i < guests->len; i++) {
        Guest *guest = guests->pdata[i];
        g_hash_table_replace(round->inventory->found, guest->id, guest_ref(guest));
    }
    g_autofree char *note = explain_absence(round);
    answer(search, &(SearchResult){ .guests = guests, .by_pattern = by_pattern, .note = note });
}

/* Runs whenever the round has no request under way. */
static void proceed(Round *round)
{
    if (round->failure)
        fail_searches(round->searches, round->failure);
    if (round->searches->len > 0)
        ask_what_is_needed(round);
    if (round->n_requests > 0)
        return;

    for (unsigned i = 0; i < round->searches->len; i++)
        answer_from_listing(round, round->searches->pdata[i]);
    round_free(round);
}

/* These need no follow-up, and so need not wait for those of others. */
static void answer_searches_by_id(Round *round)
{
    g_autoptr(GPtrArray) searches = round->searches;

    round->searches = g_ptr_array_new();
    for (unsigned i = 0; i < searches->len; i++) {
        Search *search = searches->pdata[i];
        const Guest *guest = g_hash_table_lookup(round->listing->by_id, search->text);

        if (guest && guest->name)
            answer_from_listing(round, search);
        else
            g_ptr_array_add(round->searches, search);
    }
}

static void on_listing(ProxmoxReply *given, void *data)
{
    g_autoptr(ProxmoxReply) reply = given;
    Round *round = data;

    if (!reply->error)
        round->listing = listing_new(reply->data, &reply->error);
    round->failure = g_steal_pointer(&reply->error);

    if (round->listing) {
        round->inventory->rested_at += listing_interval_per_guest * round->listing->guests->len;
        answer_searches_by_id(round);
    }
    proceed(round);
}

static void start_round(void *data)
{
    static const char *const parameters[] = { "type", "vm", NULL };
    static const ProxmoxRequest request = { .path = "/cluster/resources",
                                            .parameters = parameters };
    Inventory *inventory = data;

    Round *round = g_new0(Round, 1);
    round->inventory = inventory;
    round->searches = inventory->searches;
    round->asked_lists = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    inventory->searches = g_ptr_array_new();
    inventory->rested_at = loop_now(inventory->loop) + shortest_listing_interval;
    proxmox_api_send(inventory->api, &request, on_listing, round);
}

void inventory_search(Inventory *inventory, const char *text, SearchDone done, void *data)
{
    const Search search = { g_strdup(text), done, data };

    g_ptr_array_add(inventory->searches, g_memdup2(&search, sizeof search));
    timer_hasten(&inventory->next_round, inventory->rested_at - loop_now(inventory->loop));
}

Guest *inventory_recall(const Inventory *inventory, const char *id)
{
    return g_hash_table_lookup(inventory->found, id);
}

Inventory *inventory_new(ProxmoxApi *api, Loop *loop)
{
    Inventory *inventory = g_new0(Inventory, 1);
    inventory->api = api;
    inventory->loop = loop;
    inventory->searches = g_ptr_array_new();
    inventory->found = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, guest_unref);
    timer_init(&inventory->next_round, loop, start_round, inventory);
    return inventory;
}

void inventory_free(Inventory *inventory)
{
    g_autoptr(ProxmoxReply) cancelled = proxmox_reply_new_cancelled();

    timer_stop(&inventory->next_round);
    fail_searches(inventory->searches, cancelled->error);
    g_ptr_array_unref(inventory->searches);
    g_hash_table_unref(inventory->found);
    g_free(inventory);
}
