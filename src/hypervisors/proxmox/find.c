/* Answers searches for guests. Searches that arrive together share one scan of the cluster.
 *
 * A name in the cluster's list may be old. So the node that seems to hold the guest confirms it,
 * and every node is asked before the answer is that there is no such guest. */
#include "hypervisors/proxmox/find.h"

#include "hypervisors/proxmox/scan.h"

struct ProxmoxFinder {
    ProxmoxScanner scanner;
    GHashTable *found; /* of ProxmoxGuest, by id, each as the latest search that found it saw it */
    GPtrArray *searches; /* of Search: those that wait for the next scan */
    Timer next_scan;
};

typedef struct {
    ProxmoxFinder *finder;
    char *text;
    bool wants_only_node; /* the text is the id of a guest whose name is known already */
    bool asks_all_nodes;  /* the cluster's list had no match */
    ProxmoxSearchDone done;
    void *data;
} Search;

static void search_answer(Search *search, const ProxmoxSearchResult *result)
{
    search->done(result, search->data);
    g_free(search->text);
    g_free(search);
}

static void searches_fail(GPtrArray *searches, const GError *error)
{
    const ProxmoxSearchResult result = { .error = error };

    for (unsigned i = 0; i < searches->len; i++)
        search_answer(searches->pdata[i], &result);
    g_ptr_array_set_size(searches, 0);
}

static bool is_id(const ProxmoxScan *scan, const char *text)
{
    return g_hash_table_contains(proxmox_scan_guests(scan)->by_id, text);
}

/* Has the scan ask for what the search still needs, and tells whether the search has to wait. */
static bool await_what_search_needs(ProxmoxScan *scan, Search *search)
{
    if (search->wants_only_node && is_id(scan, search->text))
        return false;
    if (!proxmox_scan_knows_offline_nodes(scan))
        return true;

    bool by_pattern = false;
    g_autoptr(GPtrArray) selected =
        proxmox_guest_list_select(proxmox_scan_guests(scan), search->text, &by_pattern);

    /* Once a name or a UUID has a guest, other nodes could add only a duplicate, which is rare. */
    const int64_t for_others =
        selected->len > 0 && !by_pattern ? PROXMOX_SHORT_SILENCE : PROXMOX_LONG_SILENCE;
    if (g_uuid_string_is_valid(search->text) && proxmox_scan_await_uuids(scan, for_others))
        return true;

    const int64_t for_selected = by_pattern ? PROXMOX_SHORT_SILENCE : PROXMOX_LONG_SILENCE;
    const bool waits = proxmox_scan_await_nodes_of(scan, selected, for_selected);
    if (is_id(scan, search->text))
        return waits;

    search->asks_all_nodes |= selected->len == 0;
    return proxmox_scan_await_other_names(scan, search->asks_all_nodes, for_others) || waits;
}

static void remember_guest(const ProxmoxScan *scan, const Search *search, ProxmoxGuest *guest)
{
    const bool was_found_by_name =
        !is_id(scan, search->text) && !g_uuid_string_is_valid(search->text);

    if (was_found_by_name && !guest->is_live && !guest->unconfirmed_text)
        guest->unconfirmed_text = g_strdup(search->text);
    guest->node_is_offline = proxmox_scan_node_is_offline(scan, guest);
    g_hash_table_replace(search->finder->found, guest->id, proxmox_guest_ref(guest));
}

static void answer_from_scan(const ProxmoxScan *scan, Search *search)
{
    bool by_pattern = false;
    g_autoptr(GPtrArray) guests =
        proxmox_guest_list_select(proxmox_scan_guests(scan), search->text, &by_pattern);
    g_autoptr(GError) incomplete = guests->len == 0 ? proxmox_scan_why_incomplete(scan) : NULL;

    if (incomplete) {
        search_answer(search, &(ProxmoxSearchResult){ .error = incomplete });
        return;
    }

    for (unsigned i = 0; i < guests->len; i++)
        remember_guest(scan, search, guests->pdata[i]);
    g_autofree char *note = proxmox_scan_explain_absence(scan);
    search_answer(
        search, &(ProxmoxSearchResult){ .guests = guests, .by_pattern = by_pattern, .note = note });
}

/* Answers each search as soon as it can be, so that a slow node holds up only those that need it.
 */
static bool on_progress(ProxmoxScan *scan, const GError *error, void *data)
{
    GPtrArray *searches = data;
    int n_waiting = 0;

    if (error)
        searches_fail(searches, error);
    for (unsigned i = 0; i < searches->len; i++) {
        if (await_what_search_needs(scan, searches->pdata[i]))
            searches->pdata[n_waiting++] = searches->pdata[i];
        else
            answer_from_scan(scan, searches->pdata[i]);
    }
    g_ptr_array_set_size(searches, n_waiting);
    if (n_waiting == 0)
        g_ptr_array_unref(searches);
    return n_waiting > 0;
}

static void start_scan(void *data)
{
    ProxmoxFinder *finder = data;
    GPtrArray *searches = finder->searches;

    finder->searches = g_ptr_array_new();
    proxmox_scan_start(&finder->scanner, on_progress, searches);
}

static void add_search(ProxmoxFinder *finder, const Search *search)
{
    const ProxmoxScanner *scanner = &finder->scanner;

    g_ptr_array_add(finder->searches, g_memdup2(search, sizeof *search));
    timer_start_within(&finder->next_scan, scanner->next_scan_at - loop_now(scanner->loop));
}

void proxmox_finder_search(ProxmoxFinder *finder, const char *text, ProxmoxSearchDone done,
                           void *data)
{
    add_search(finder, &(Search){ finder, g_strdup(text), .done = done, .data = data });
}

void proxmox_finder_locate(ProxmoxFinder *finder, const char *id, ProxmoxSearchDone done,
                           void *data)
{
    add_search(finder, &(Search){ finder, g_strdup(id), .wants_only_node = true, .done = done,
                                  .data = data });
}

ProxmoxGuest *proxmox_finder_recall(const ProxmoxFinder *finder, const char *id)
{
    return g_hash_table_lookup(finder->found, id);
}

ProxmoxFinder *proxmox_finder_new(ProxmoxApi *api, Loop *loop)
{
    ProxmoxFinder *finder = g_new0(ProxmoxFinder, 1);
    finder->scanner = (ProxmoxScanner){
        .api = api,
        .loop = loop,
        .activity = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    finder->found = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, proxmox_guest_unref);
    finder->searches = g_ptr_array_new();
    timer_init(&finder->next_scan, loop, start_scan, finder);
    return finder;
}

void proxmox_finder_free(ProxmoxFinder *finder)
{
    g_autoptr(ProxmoxReply) cancelled = proxmox_reply_new_cancelled();

    timer_stop(&finder->next_scan);
    searches_fail(finder->searches, cancelled->error);
    g_ptr_array_unref(finder->searches);
    g_hash_table_unref(finder->found);
    g_hash_table_unref(finder->scanner.activity);
    g_free(finder);
}
