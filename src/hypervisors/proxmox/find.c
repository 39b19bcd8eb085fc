/* Searches for guests anywhere in the cluster, gathered into rounds. */
#include "hypervisors/proxmox/find.h"

#include "hypervisors/proxmox/scan.h"

struct Inventory {
    Rounds rounds;
    GPtrArray *searches; /* for the next round */
    Timer next_round;
};

static void start_round(void *data)
{
    Inventory *inventory = data;
    GPtrArray *searches = inventory->searches;

    inventory->searches = g_ptr_array_new();
    round_start(&inventory->rounds, searches);
}

static void add_search(Inventory *inventory, const Search *search)
{
    const Rounds *rounds = &inventory->rounds;

    g_ptr_array_add(inventory->searches, g_memdup2(search, sizeof *search));
    timer_start_within(&inventory->next_round, rounds->rested_at - loop_now(rounds->loop));
}

void proxmox_inventory_search(Inventory *inventory, const char *text, SearchDone done, void *data)
{
    add_search(inventory, &(Search){ g_strdup(text), .done = done, .data = data });
}

void proxmox_inventory_locate(Inventory *inventory, const char *id, SearchDone done, void *data)
{
    add_search(inventory,
               &(Search){ g_strdup(id), .wants_only_node = true, .done = done, .data = data });
}

Guest *proxmox_inventory_recall(const Inventory *inventory, const char *id)
{
    return g_hash_table_lookup(inventory->rounds.found, id);
}

Inventory *proxmox_inventory_new(ProxmoxApi *api, Loop *loop)
{
    Inventory *inventory = g_new0(Inventory, 1);
    inventory->rounds = (Rounds){
        .api = api,
        .loop = loop,
        .found = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, guest_unref),
        .activity = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    inventory->searches = g_ptr_array_new();
    timer_init(&inventory->next_round, loop, start_round, inventory);
    return inventory;
}

void proxmox_inventory_free(Inventory *inventory)
{
    g_autoptr(ProxmoxReply) cancelled = proxmox_reply_new_cancelled();

    timer_stop(&inventory->next_round);
    searches_fail(inventory->searches, cancelled->error);
    g_ptr_array_unref(inventory->searches);
    g_hash_table_unref(inventory->rounds.found);
    g_hash_table_unref(inventory->rounds.activity);
    g_free(inventory);
}
