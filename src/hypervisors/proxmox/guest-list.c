/* The cluster's guests, and which of them a text names. */
#include "hypervisors/proxmox/guest-list.h"

#include "hypervisors/proxmox/api/requests.h"
#include "util/pattern.h"

#include <string.h>

Boot boot_read(json_object *status)
{
    return (Boot){ json_member_int(status, "pid", 0), json_member_int(status, "uptime", 0) };
}

Guest *guest_ref(Guest *guest)
{
    return g_rc_box_acquire(guest);
}

static void guest_clear(void *data)
{
    Guest *guest = data;
    g_free(guest->id);
    g_free(guest->node);
    g_free(guest->name);
    g_free(guest->uuid);
    g_free(guest->tags);
    g_free(guest->pool);
    g_free(guest->unconfirmed_text);
}

void guest_unref(void *guest)
{
    g_rc_box_release_full(guest, guest_clear);
}

const char *guest_kind(const Guest *guest)
{
    return guest->is_container ? "lxc" : "qemu";
}

char *guest_path(const Guest *guest, const char *call)
{
    g_autofree char *base = proxmox_path("nodes", guest->node, guest_kind(guest), guest->id, NULL);
    return g_strconcat(base, "/", call, NULL);
}

static char *read_id(json_object *row)
{
    const int64_t vmid = json_member_int(row, "vmid", 0);
    return vmid > 0 ? g_strdup_printf("%" G_GINT64_FORMAT, vmid) : NULL;
}

static void read_statistics(Guest *guest, json_object *row)
{
    const char *status = json_member_string(row, "status");
    const char *name = json_member_string(row, "name");

    if (name) {
        g_free(guest->name);
        guest->name = g_strdup(name);
    }
    guest->is_template = json_member_int(row, "template", 0) != 0;
    guest->stopped = g_strcmp0(status, "stopped") == 0;

    /* Only the cluster's list tells a paused VM from a running one. */
    const bool running = g_strcmp0(status, "running") == 0;
    guest->paused |= status && !running && !guest->stopped && !g_str_equal(status, "unknown");
    guest->running = running && !guest->paused;
}

void listing_add(Listing *listing, json_object *row)
{
    const char *type = json_member_string(row, "type");
    const char *node = json_member_string(row, "node");
    const bool is_container = g_strcmp0(type, "lxc") == 0;
    g_autofree char *id = read_id(row);

    if (!id || !node || (!is_container && g_strcmp0(type, "qemu") != 0) ||
        g_hash_table_contains(listing->by_id, id))
        return;

    Guest *guest = g_rc_box_new0(Guest);
    guest->id = g_steal_pointer(&id);
    guest->is_container = is_container;
    guest->node = g_strdup(node);
    guest->tags = g_strdup(json_member_string(row, "tags"));
    guest->pool = g_strdup(json_member_string(row, "pool"));
    read_statistics(guest, row);
    g_ptr_array_add(listing->guests, guest);
    g_hash_table_insert(listing->by_id, guest->id, guest);
}

static int compare_ids(const void *first, const void *second)
{
    const char *a = (*(Guest *const *)first)->id;
    const char *b = (*(Guest *const *)second)->id;
    return strlen(a) == strlen(b) ? strcmp(a, b) : (int)strlen(a) - (int)strlen(b);
}

void listing_sort(Listing *listing)
{
    g_ptr_array_sort(listing->guests, compare_ids);
}

Listing *listing_new(void)
{
    Listing *listing = g_new0(Listing, 1);
    listing->guests = g_ptr_array_new_with_free_func(guest_unref);
    listing->by_id = g_hash_table_new(g_str_hash, g_str_equal);
    return listing;
}

void listing_free(Listing *listing)
{
    g_clear_pointer(&listing->by_name, g_hash_table_unref);
    g_hash_table_unref(listing->by_id);
    g_ptr_array_unref(listing->guests);
    g_free(listing);
}

void listing_correct(Listing *listing, json_object *row)
{
    g_autofree char *id = read_id(row);
    Guest *guest = id ? g_hash_table_lookup(listing->by_id, id) : NULL;
    if (!guest)
        return;

    g_clear_pointer(&listing->by_name, g_hash_table_unref);
    read_statistics(guest, row);
    guest->boot = boot_read(row);
    guest->is_live = true;
}

static void index_names(Listing *listing)
{
    listing->by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);

    for (unsigned i = 0; i < listing->guests->len; i++) {
        Guest *guest = listing->guests->pdata[i];
        if (!guest->name)
            continue;

        GPtrArray *namesakes = g_hash_table_lookup(listing->by_name, guest->name);
        if (!namesakes) {
            namesakes = g_ptr_array_new();
            g_hash_table_insert(listing->by_name, guest->name, namesakes);
        }
        g_ptr_array_add(namesakes, guest);
    }
}

static void select_by_uuid(const Listing *listing, const char *uuid, GPtrArray *selected)
{
    for (unsigned i = 0; i < listing->guests->len; i++) {
        Guest *guest = listing->guests->pdata[i];
        if (guest->uuid && g_ascii_strcasecmp(guest->uuid, uuid) == 0)
            g_ptr_array_add(selected, guest);
    }
}

static void select_by_name(Listing *listing, const char *name, GPtrArray *selected)
{
    if (!listing->by_name)
        index_names(listing);

    GPtrArray *namesakes = g_hash_table_lookup(listing->by_name, name);
    if (namesakes)
        g_ptr_array_extend(selected, namesakes, NULL, NULL);
}

static void select_by_pattern(const Listing *listing, const char *pattern, GPtrArray *selected)
{
    for (unsigned i = 0; i < listing->guests->len; i++) {
        Guest *guest = listing->guests->pdata[i];
        if (!guest->is_template && pattern_matches(pattern, guest->name ? guest->name : guest->id))
            g_ptr_array_add(selected, guest);
    }
}

GPtrArray *listing_select(Listing *listing, const char *text, bool *by_pattern)
{
    GPtrArray *selected = g_ptr_array_new();
    Guest *guest = g_hash_table_lookup(listing->by_id, text);

    if (guest)
        g_ptr_array_add(selected, guest);
    if (selected->len == 0 && g_uuid_string_is_valid(text))
        select_by_uuid(listing, text, selected);
    if (selected->len == 0)
        select_by_name(listing, text, selected);

    *by_pattern = selected->len == 0 && text_is_pattern(text);
    if (*by_pattern)
        select_by_pattern(listing, text, selected);
    return selected;
}
