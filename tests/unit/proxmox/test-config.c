/* Reading a Proxmox guest's options, and the state of its agent's port in QEMU's device tree. */
#include "hypervisors/proxmox/agent-port.h"
#include "hypervisors/proxmox/api/property.h"
#include "hypervisors/proxmox/config.h"

#include <string.h>

#define MAC "BC:24:11:2E:06:6F"
#define NET0 "'net0': 'virtio=" MAC ",bridge=vmbr0'"
#define DRIVE "'ide2': 'local:100/vm-100-cloudinit.qcow2,media=cdrom'"
#define IPCONFIG "'ipconfig0': 'gw=10.0.0.1,ip=10.0.0.5/24,ip6=fd00::5/64'"

typedef struct {
    const char *name;
    const char *config; /* JSON, with single quotes */
    bool is_container;
    const char *nics;
} NicCase;

static const NicCase nic_cases[] = {
    { "/nic/usual", "{" NET0 "}", .nics = "0" },
    { "/nic/by-keys", "{'net7': 'macaddr=" MAC ",model=e1000,bridge=b'}", .nics = "7" },
    { "/nic/bare-model", "{'net0': 'bridge=b,,virtio,macaddr=" MAC "'}", .nics = "0" },
    { "/nic/model-last", "{'net0': 'tag=5,bridge=b,e1000-82540em=" MAC "'}", .nics = "0" },
    { "/nic/no-bridge", "{'net0': 'virtio=" MAC "'}", .nics = "0 nat" },
    { "/nic/link-down", "{'net0': 'virtio=" MAC ",bridge=b,link_down=Yes'}", .nics = "0 down" },
    { "/nic/link-up", "{'net0': 'virtio=" MAC ",bridge=b,link_down=0'}", .nics = "0" },
    { "/nic/order", "{'net31': 'virtio=" MAC "', " NET0 "}", .nics = "0; 31 nat" },
    { "/nic/leading-zero", "{" NET0 ", 'net00': 'virtio=" MAC "'}", .nics = "0" },
    { "/nic/leading-blank", "{" NET0 ", 'net\\u000b0': 'virtio=" MAC "'}", .nics = "0" },
    { "/nic/junk", "{'net0': null, 'net1': 5, 'net-1': 'virtio=" MAC "', 'net': ''}", .nics = "" },
    { "/nic/declared", "{" NET0 "," DRIVE "," IPCONFIG "}", .nics = "0 10.0.0.5 fd00::5" },
    { "/nic/dhcp", "{" NET0 "," DRIVE ", 'ipconfig0': 'ip=dhcp,ip6=auto'}", .nics = "0" },
    { "/nic/no-drive", "{" NET0 "," IPCONFIG "}", .nics = "0" },
    { "/nic/other-iso", "{" NET0 "," IPCONFIG ", 'ide2': 'a:iso/cloudinit.iso'}", .nics = "0" },
    { "/nic/snippet", "{" NET0 "," DRIVE "," IPCONFIG ", 'cicustom': 'network=a:b'}", .nics = "0" },
    { "/nic/container", "{'net1': 'name=eth0,hwaddr=" MAC ",ip=10.0.0.7/8,ip6=auto'}", true,
      "1 10.0.0.7" },
};

static void describe_nic(GString *text, const Nic *nic)
{
    g_assert_cmpstr(mac_text(&nic->mac).text, ==, "bc:24:11:2e:06:6f");
    g_string_append_printf(text, "%s%d%s%s", text->len ? "; " : "", nic->index,
                           nic->reach == REACH_USER_NAT ? " nat" : "",
                           nic->link_down ? " down" : "");
    for (unsigned i = 0; i < nic->declared->len; i++)
        g_string_append_printf(text, " %s",
                               address_text(&g_array_index(nic->declared, Address, i)).text);
}

static void test_nics(const void *data)
{
    const NicCase *row = data;
    g_autofree char *json = g_strdelimit(g_strdup(row->config), "'", '"');
    g_autoptr(json_object) config = json_read(json, strlen(json), NULL);
    g_autoptr(Observation) machine = observation_new();
    g_autoptr(GString) text = g_string_new(NULL);

    proxmox_config_read_nics(config, row->is_container, machine);
    for (unsigned i = 0; i < machine->nics->len; i++)
        describe_nic(text, machine->nics->pdata[i]);
    g_assert_cmpstr(text->str, ==, row->nics);
}

static void test_agent_spellings(void)
{
    static const char *const on[] = { "1",
                                      "enabled=1",
                                      "1,fstrim_cloned_disks=1",
                                      "TRUE",
                                      "type=isa,enabled=yes",
                                      ",freeze-fs=0,On" };
    static const char *const off[] = {
        NULL, "", "0", "enabled=0", "0,fstrim_cloned_disks=1", "fstrim_cloned_disks=1", "enabled=No"
    };

    for (size_t i = 0; i < G_N_ELEMENTS(on); i++)
        g_assert_true(proxmox_agent_is_enabled(on[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(off); i++)
        g_assert_false(proxmox_agent_is_enabled(off[i]));
}

static void test_nic_is_normalised(void)
{
    g_autoptr(GHashTable) nic = proxmox_nic_parse("trunks=1;2,vmxnet3=" MAC);

    g_assert_cmpuint(g_hash_table_size(nic), ==, 3);
    g_assert_cmpstr(g_hash_table_lookup(nic, "model"), ==, "vmxnet3");
    g_assert_cmpstr(g_hash_table_lookup(nic, "macaddr"), ==, MAC);
    g_assert_cmpstr(g_hash_table_lookup(nic, "trunks"), ==, "1;2");
}

#define AGENT_PORT "  name = \"org.qemu.guest_agent.0\"\r\n"
#define SPICE_PORT "  name = \"com.redhat.spice.0\"\r\n"
#define OPEN "  port 1, guest on, host off, throttle off\r\n"
#define CLOSED "  port 2, guest off, host on, throttle off\r\n"

static void test_hint(void)
{
    g_assert_true(proxmox_agent_port_is_closed(SPICE_PORT OPEN AGENT_PORT CLOSED));
    g_assert_false(proxmox_agent_port_is_closed(AGENT_PORT OPEN SPICE_PORT CLOSED));
    g_assert_false(proxmox_agent_port_is_closed(SPICE_PORT CLOSED));
    g_assert_false(proxmox_agent_port_is_closed(AGENT_PORT));
    g_assert_false(proxmox_agent_port_is_closed("ERROR: VM 100 not running"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(nic_cases); i++)
        g_test_add_data_func(nic_cases[i].name, &nic_cases[i], test_nics);
    g_test_add_func("/nic/normalised", test_nic_is_normalised);
    g_test_add_func("/agent/spellings", test_agent_spellings);
    g_test_add_func("/agent-port", test_hint);
    return g_test_run();
}
