/* Keeps a list of a cluster's guests, and selects those that a text names. */
#include "hypervisors/proxmox/guest-list.h"

#include "hypervisors/proxmox/api/requests.h"
#include "util/pattern.h"

#include <string.h>

ProxmoxProcess proxmox_process_read(json_object *status)
{
    return (ProxmoxProcess){ json_member_int(status, "pid", 0),
                             json_member_int(status, "uptime", 0) };
}

ProxmoxGuest *proxmox_guest_ref(ProxmoxGuest *guest)
{
    return g_rc_box_acquire(guest);
}

static void guest_clear(void *data)
{
    ProxmoxGuest *guest = data;
    g_free(guest->id);
    g_free(guest->node);
    g_free(guest->name);
    g_free(guest->uuid);
    g_free(guest->tags);
    g_free(guest->pool);
    g_free(guest->unconfirmed_text);
}

void proxmox_guest_unref(void *guest)
{
    g_rc_box_release_full(guest, guest_clear);
}

char *proxmox_guest_path(const ProxmoxGuest *guest, const char *call)
{
    const char *kind = guest->is_container ? "lxc" : "qemu";
    g_autofree char *base = proxmox_path("nodes", guest->node, kind, guest->id, NULL);
    return g_strconcat(base, "/", call, NULL);
}

static char *read_id(json_object *row)
{
    const int64_t vmid = json_member_int(row, "vmid", 0);
    return vmid > 0 ? g_strdup_printf("%" G_GINT64_FORMAT, vmid) : NULL;
}

static void read_statistics(ProxmoxGuest *guest, json_object *row)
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

void proxmox_guest_list_add(ProxmoxGuestList *list, json_object *row)
{
    const char *type = json_member_string(row, "type");
    const char *node = json_member_string(row, "node");
    const bool is_container = g_strcmp0(type, "lxc") == 0;
    g_autofree char *id = read_id(row);

    if (!id || !node || (!is_container && g_strcmp0(type, "qemu") != 0) ||
        g_hash_table_contains(list->by_id, id))
        return;

    ProxmoxGuest *guest = g_rc_box_new0(ProxmoxGuest);
    guest->id = g_steal_pointer(&id);
    guest->is_container = is_container;
    guest->node = g_strdup(node);
    guest->tags = g_strdup(json_member_string(row, "tags"));
    guest->pool = g_strdup(json_member_string(row, "pool"));
    read_statistics(guest, row);
    g_ptr_array_add(list->guests, guest);
    g_hash_table_insert(list->by_id, guest->id, guest);
}

static int compare_ids(const void *first, const void *second)
{
    const char *a = (*(ProxmoxGuest *const *)first)->id;
    const char *b = (*(ProxmoxGuest *const *)second)->id;
    return strlen(a) == strlen(b) ? strcmp(a, b) : (int)strlen(a) - (int)strlen(b);
}

void proxmox_guest_list_sort(ProxmoxGuestList *list)
{
    g_ptr_array_sort(list->guests, compare_ids);
}

ProxmoxGuestList *proxmox_guest_list_new(void)
{
    ProxmoxGuestList *list = g_new0(ProxmoxGuestList, 1);
    list->guests = g_ptr_array_new_with_free_func(proxmox_guest_unref);
    list->by_id = g_hash_table_new(g_str_hash, g_str_equal);
    return list;
}

void proxmox_guest_list_free(ProxmoxGuestList *list)
{
    g_clear_pointer(&list->by_name, g_hash_table_unref);
    g_hash_table_unref(list->by_id);
    g_ptr_array_unref(list->guests);
    g_free(list);
}

void proxmox_guest_list_update(ProxmoxGuestList *list, json_object *row)
{
    g_autofree char *id = read_id(row);
    ProxmoxGuest *guest = id ? g_hash_table_lookup(list->by_id, id) : NULL;
    if (!guest)
        return;

    g_clear_pointer(&list->by_name, g_hash_table_unref);
    read_statistics(guest, row);
    guest->process = proxmox_process_read(row);
    guest->is_live = true;
}

static void index_names(ProxmoxGuestList *list)
{
    list->by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);

    for (unsigned i = 0; i < list->guests->len; i++) {
        ProxmoxGuest *guest = list->guests->pdata[i];
        if (!guest->name)
            continue;

        GPtrArray *same_name = g_hash_table_lookup(list->by_name, guest->name);
        if (!same_name) {
            same_name = g_ptr_array_new();
            g_hash_table_insert(list->by_name, guest->name, same_name);
        }
        g_ptr_array_add(same_name, guest);
    }
}

static void select_by_uuid(const ProxmoxGuestList *list, const char *uuid, GPtrArray *selected)
{
    for (unsigned i = 0; i < list->guests->len; i++) {
        ProxmoxGuest *guest = list->guests->pdata[i];
        if (guest->uuid && g_ascii_strcasecmp(guest->uuid, uuid) == 0)
            g_ptr_array_add(selected, guest);
    }
}

static void select_by_name(ProxmoxGuestList *list, const char *name, GPtrArray *selected)
{
    if (!list->by_name)
        index_names(list);

    GPtrArray *same_name = g_hash_table_lookup(list->by_name, name);
    if (same_name)
        g_ptr_array_extend(selected, same_name, NULL, NULL);
}

static void select_by_pattern(const ProxmoxGuestList *list, const char *pattern,
                              GPtrArray *selected)
{
    for (unsigned i = 0; i < list->guests->len; i++) {
        ProxmoxGuest *guest = list->guests->pdata[i];
        if (!guest->is_template && pattern_matches(pattern, guest->name ? guest->name : guest->id))
            g_ptr_array_add(selected, guest);
    }
}

GPtrArray *proxmox_guest_list_select(ProxmoxGuestList *list, const char *text, bool *by_pattern)
{
    GPtrArray *selected = g_ptr_array_new();
    ProxmoxGuest *guest = g_hash_table_lookup(list->by_id, text);

    if (guest)
        g_ptr_array_add(selected, guest);
    if (selected->len == 0 && g_uuid_string_is_valid(text))
        select_by_uuid(list, text, selected);
    if (selected->len == 0)
        select_by_name(list, text, selected);

    *by_pattern = selected->len == 0 && text_is_pattern(text);
    if (*by_pattern)
        select_by_pattern(list, text, selected);
    return selected;
}
