/* Fuzzes the reading of Proxmox's replies. A JSON object is read as a guest's config. An array is
 * read both as the cluster's list of guests and as a container's interfaces. */
#include "fuzz.h"
#include "hypervisors/proxmox/config.h"
#include "hypervisors/proxmox/guest-list.h"
#include "hypervisors/proxmox/look-container.h"

static void check_config(json_object *config, bool is_container)
{
    g_autoptr(Observation) machine = observation_new();

    proxmox_config_read_nics(config, is_container, machine);
    proxmox_config_enables_agent(config);
    assert_sound_observation(machine);
}

static void check_container(json_object *list)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Observation) interfaces = proxmox_container_read_interfaces(list, &error);

    g_assert_true((interfaces == NULL) != (error == NULL));
    if (interfaces)
        assert_sound_observation(interfaces);
}

/* A guest's id must select only that guest, and its node's name must stay one segment of a path. */
static void check_guest(ProxmoxGuestList *list, const ProxmoxGuest *guest)
{
    bool by_pattern = false;
    g_autoptr(GPtrArray) found = proxmox_guest_list_select(list, guest->id, &by_pattern);
    g_autofree char *path = proxmox_guest_path(guest, "config");

    g_assert_cmpuint(found->len, ==, 1);
    g_assert_true(found->pdata[0] == guest);
    g_assert_true(
        g_regex_match_simple("^/nodes/[\\w.~%-]*/(qemu|lxc)/\\d+/config\\z", path, G_REGEX_RAW, 0));
}

static void check_listing(json_object *rows)
{
    ProxmoxGuestList *list = proxmox_guest_list_new();
    bool by_pattern = false;

    for (size_t i = 0; i < json_object_array_length(rows); i++)
        proxmox_guest_list_add(list, json_object_array_get_idx(rows, i));
    proxmox_guest_list_sort(list);
    for (size_t i = 0; i < json_object_array_length(rows); i++)
        proxmox_guest_list_update(list, json_object_array_get_idx(rows, i));
    g_ptr_array_unref(proxmox_guest_list_select(list, "w*", &by_pattern));
    for (guint i = 0; i < list->guests->len; i++)
        check_guest(list, list->guests->pdata[i]);
    proxmox_guest_list_free(list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(json_object) reply = json_read(data, size, NULL);

    if (json_object_is_type(reply, json_type_object)) {
        check_config(reply, false);
        check_config(reply, true);
    } else if (reply) {
        check_container(reply);
        check_listing(reply);
    }
    return 0;
}
