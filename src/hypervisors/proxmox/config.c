/* Reads what a guest's configuration says about its NICs and its agent. */
#include "hypervisors/proxmox/config.h"

#include "hypervisors/proxmox/api/property.h"

const char *proxmox_config_value(json_object *config, const char *key)
{
    json_object *value = NULL;
    json_object_object_get_ex(config, key, &value);
    return json_object_get_string(value);
}

bool proxmox_config_enables_agent(json_object *config)
{
    return proxmox_agent_is_enabled(proxmox_config_value(config, "agent"));
}

static bool is_cloud_init_drive(const char *key, const char *value)
{
    if (proxmox_key_number(key, "ide") < 0 && proxmox_key_number(key, "sata") < 0 &&
        proxmox_key_number(key, "scsi") < 0)
        return false;

    g_autoptr(GHashTable) drive = proxmox_properties_parse(value, "file");
    const char *volume = g_hash_table_lookup(drive, "file");
    return volume &&
           g_regex_match_simple("[:/](vm-\\d+-)?cloudinit(\\.(raw|qcow2|vmdk))?$", volume, 0, 0);
}

static bool config_has_cloud_init_drive(json_object *config)
{
    struct json_object_iter entry;

    json_object_object_foreachC(config, entry)
    {
        if (is_cloud_init_drive(entry.key, json_object_get_string(entry.val)))
            return true;
    }
    return false;
}

/* ipconfigN reaches the guest only through a cloud-init drive, and only if cicustom does not
 * replace the network settings. */
static bool ipconfig_applies(json_object *config)
{
    g_autoptr(GHashTable) snippets =
        proxmox_properties_parse(proxmox_config_value(config, "cicustom"), NULL);
    return !g_hash_table_contains(snippets, "network") && config_has_cloud_init_drive(config);
}

static void declare_addresses(Nic *nic, GHashTable *settings)
{
    static const char *const keys[] = { "ip", "ip6" };

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const char *text = g_hash_table_lookup(settings, keys[i]);
        Address address;

        if (text && address_parse(text, &address))
            g_array_append_val(nic->declared, address);
    }
}

static void declare_ipconfig(Nic *nic, json_object *config)
{
    g_autofree char *key = g_strdup_printf("ipconfig%d", nic->index);
    g_autoptr(GHashTable) settings =
        proxmox_properties_parse(proxmox_config_value(config, key), NULL);
    declare_addresses(nic, settings);
}

static Nic *add_nic(Observation *machine, int index, GHashTable *properties)
{
    const char *mac_address = g_hash_table_lookup(properties, "macaddr");
    Mac mac;

    if (!mac_address || !mac_parse(mac_address, &mac))
        return NULL;

    Nic *nic = observation_add_nic(machine, index, &mac);
    nic->link_down = proxmox_boolean(g_hash_table_lookup(properties, "link_down"), false);
    return nic;
}

void proxmox_config_read_nics(json_object *config, bool is_container, Observation *machine)
{
    const bool has_ipconfig = ipconfig_applies(config);
    struct json_object_iter entry;

    json_object_object_foreachC(config, entry)
    {
        const int index = proxmox_key_number(entry.key, "net");
        if (index < 0)
            continue;

        g_autoptr(GHashTable) properties = proxmox_nic_parse(json_object_get_string(entry.val));
        Nic *nic = add_nic(machine, index, properties);
        if (!nic)
            continue;

        if (is_container)
            declare_addresses(nic, properties);
        else if (!g_hash_table_contains(properties, "bridge"))
            nic->reach = REACH_USER_NAT;
        if (has_ipconfig)
            declare_ipconfig(nic, config);
    }
}
