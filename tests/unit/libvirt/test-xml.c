/* What the libvirt back end reads from the XML of domains and networks. */
#include "values.h"

#include "core/observation.h"
#include "hypervisors/libvirt/domain-xml.h"
#include "hypervisors/libvirt/network-xml.h"
#include "util/input-limits.h"
#include "util/reason.h"

static DomainDef *domain_with(const char *type, const char *devices)
{
    g_autofree char *xml = g_strdup_printf(
        "<domain type='%s'><name>a&amp;b</name><devices>%s</devices></domain>", type, devices);
    DomainDef *domain = libvirt_domain_parse(xml, NULL);

    g_assert_nonnull(domain);
    return domain;
}

static void test_nics(void)
{
    g_autoptr(DomainDef) domain = domain_with(
        "kvm", "<interface type='network'><mac address='52:54:00:00:00:01'/>"
               "  <source network='x&lt;y' bridge='virbr0'/><target dev='vnet3'/></interface>"
               "<disk/><interface type='bridge'/>"
               "<interface type='direct'><mac address='52:54:00:00:00:02'/><link state='down'/>"
               "</interface>"
               "<interface type='user'><mac address='52:54:00:00:00:03'/></interface>"
               "<interface type='hostdev'><mac address='52:54:00:00:00:04'/></interface>");

    g_assert_cmpstr(domain->name, ==, "a&b");
    g_assert_cmpuint(domain->nics->len, ==, 4);

    const DomainNic *first = libvirt_domain_nic(domain, 0);
    g_assert_cmpstr(mac_text(&first->mac).text, ==, "52:54:00:00:00:01");
    g_assert_cmpstr(first->network, ==, "x<y");
    g_assert_cmpstr(first->bridge, ==, "virbr0");
    g_assert_cmpstr(first->device, ==, "vnet3");
    g_assert_false(first->link_down);

    /* The interface with no MAC is left out, but still has its place in the order. */
    g_assert_cmpint(libvirt_domain_nic(domain, 1)->index, ==, 2);
    g_assert_true(libvirt_domain_nic(domain, 1)->link_down);
    g_assert_cmpint(libvirt_domain_nic(domain, 1)->attachment, ==, ATTACHMENT_MACVTAP);
    g_assert_cmpint(libvirt_domain_nic(domain, 2)->attachment, ==, ATTACHMENT_USER_NAT);
    g_assert_cmpint(libvirt_domain_nic(domain, 3)->attachment, ==, ATTACHMENT_OTHER);
}

static void test_passt(void)
{
    g_autoptr(DomainDef) domain = domain_with(
        "kvm", "<interface type='vhostuser'><mac address='52:54:00:00:00:01'/>"
               "  <backend type='passt'/>"
               "  <portForward proto='tcp' address='127.0.0.2'><range start='2022' to='22'/>"
               "  </portForward>"
               "  <portForward proto='udp'><range start='53'/></portForward>"
               "  <portForward proto='tcp'/>"
               "  <portForward proto='tcp' address='0.0.0.0'><range start='80' end='89'/>"
               "    <range start='85' exclude='yes'/><range start='70000'/></portForward>"
               "</interface>"
               "<interface type='vhostuser'><mac address='52:54:00:00:00:02'/></interface>");
    const PortForward expected[] = {
        { { FAMILY_IPV4, PREFIX_UNKNOWN, { 127, 0, 0, 2 } }, 2022, 22, 1 },
        { .host_port = 80, .guest_port = 80, .n_ports = 10 },
        { .host_port = 85, .guest_port = 0, .n_ports = 1 },
    };
    const GArray *forwards = libvirt_domain_nic(domain, 0)->forwards;

    g_assert_cmpint(libvirt_domain_nic(domain, 0)->attachment, ==, ATTACHMENT_USER_NAT);
    g_assert_cmpint(libvirt_domain_nic(domain, 1)->attachment, ==, ATTACHMENT_OTHER);
    g_assert_cmpmem(forwards->data, forwards->len * sizeof(PortForward), expected, sizeof expected);
}

#define CHANNEL(type, target) "<channel type='" type "'><target " target "/></channel>"
#define AGENT "name='org.qemu.guest_agent.0'"
#define SPICE CHANNEL("spicevmc", "name='com.redhat.spice.0'")

typedef struct {
    const char *path;
    const char *type;
    const char *devices;
    AgentChannelState channel;
    bool balloon_dates_boot;
} DevicesCase;

static const DevicesCase devices_cases[] = {
    { "/xml/channel/none", "kvm", SPICE, .channel = AGENT_CHANNEL_ABSENT },
    { "/xml/channel/connected", "kvm", SPICE CHANNEL("unix", AGENT " state='connected'"),
      .channel = AGENT_CHANNEL_CONNECTED },
    { "/xml/channel/disconnected", "qemu", CHANNEL("unix", AGENT " state='disconnected'"),
      .channel = AGENT_CHANNEL_DISCONNECTED },
    { "/xml/channel/pty", "kvm", CHANNEL("pty", AGENT " state='connected'"),
      .channel = AGENT_CHANNEL_UNUSABLE },
    { "/xml/channel/other-driver", "xen", "", .channel = AGENT_CHANNEL_UNKNOWN },
    { "/xml/balloon/virtio", "kvm", "<memballoon model='virtio'/>", AGENT_CHANNEL_ABSENT, true },
    { "/xml/balloon/none", "kvm", "<memballoon model='none'/>", AGENT_CHANNEL_ABSENT, false },
    { "/xml/balloon/polled", "kvm", "<memballoon model='virtio'><stats period='5'/></memballoon>",
      AGENT_CHANNEL_ABSENT, false },
};

static void test_devices(const void *data)
{
    const DevicesCase *row = data;
    g_autoptr(DomainDef) domain = domain_with(row->type, row->devices);

    g_assert_cmpint(domain->channel, ==, row->channel);
    g_assert_cmpint(domain->balloon_dates_boot, ==, row->balloon_dates_boot);
}

static void assert_refused(const char *xml, const char *words)
{
    g_autoptr(GError) error = NULL;

    g_assert_null(libvirt_domain_parse(xml, &error));
    g_assert_error(error, REASON_ERROR, REASON_BAD_REPLY);
    g_assert_nonnull(strstr(error->message, words));
    g_assert_true(g_utf8_validate(error->message, -1, NULL));
}

static void test_broken(void)
{
    g_autofree char *huge = g_strnfill(MAX_REPLY_BYTES + 1, ' ');

    assert_refused("", "line 1");
    assert_refused("<domain>\n<devices>", "line 2");
    assert_refused("<domain><a></a\xf3\xf3\xf3\xf3\xf3\xf3\xf3\xf3></domain>", "line 1");
    assert_refused("<network/>", "<domain>");
    assert_refused(huge, "16 MiB");
}

static void test_entities_are_not_expanded(void)
{
    g_autoptr(DomainDef) domain = libvirt_domain_parse(
        "<!DOCTYPE domain [<!ENTITY x 'text'>]><domain><name>&x;</name></domain>", NULL);
    g_assert_cmpstr(domain->name, ==, "");
}

static int64_t lease_time(const NetworkDef *network, const char *text)
{
    const Address address = address_of(text);
    return libvirt_network_lease_time(network, &address);
}

static void test_lease_times(void)
{
    g_autoptr(NetworkDef) network = libvirt_network_parse(
        "<network><ip><dhcp>"
        "<range start='10.0.0.10' end='10.0.0.19'><lease expiry='2' unit='hours'/></range>"
        "<range start='10.0.0.20' end='10.0.0.29'/>"
        "<range start='10.0.0.30' end='10.0.0.39'><lease expiry='0'/></range>"
        "<host mac='52:54:00:00:00:01' ip='10.0.0.11'><lease expiry='5'/></host>"
        "<host name='db' ip='10.0.0.2'><lease expiry='150' unit='seconds'/></host>"
        "<host mac='52:54:00:00:00:02' ip='10.0.0.3'/>"
        "</dhcp></ip><ip><dhcp><range start='fd00::10' end='fd00::ff'/></dhcp></ip></network>",
        NULL);

    g_assert_true(libvirt_network_has_dhcp(network));
    g_assert_cmpint(lease_time(network, "10.0.0.19"), ==, 7200);
    g_assert_cmpint(lease_time(network, "10.0.0.20"), ==, 3600);
    g_assert_cmpint(lease_time(network, "10.0.0.30"), ==, 0);
    g_assert_cmpint(lease_time(network, "10.0.0.11"), ==, 300);
    g_assert_cmpint(lease_time(network, "10.0.0.2"), ==, 150);
    g_assert_cmpint(lease_time(network, "10.0.0.3"), ==, 7200);
    g_assert_cmpint(lease_time(network, "fd00::20"), ==, 86400);

    const Mac mac = mac_of("52:54:00:00:00:02");
    g_autoptr(GArray) reserved = g_array_new(false, false, sizeof(Address));
    libvirt_network_append_reserved(network, &mac, reserved);
    g_assert_cmpuint(reserved->len, ==, 1);
    g_assert_cmpstr(address_text(&g_array_index(reserved, Address, 0)).text, ==, "10.0.0.3");
}

static void test_raw_options_hide_the_lease_time(void)
{
    g_autoptr(NetworkDef) network = libvirt_network_parse(
        "<network xmlns:d='http://libvirt.org/schemas/network/dnsmasq/1.0'><d:options>"
        "<d:option value='dhcp-range=10.0.0.2,10.0.0.9,12h'/></d:options></network>",
        NULL);

    g_assert_true(libvirt_network_has_dhcp(network));
    g_assert_cmpint(lease_time(network, "10.0.0.2"), ==, 0);
}

static bool is_private(const char *forward)
{
    g_autofree char *xml = g_strdup_printf("<network>%s</network>", forward);
    g_autoptr(NetworkDef) network = libvirt_network_parse(xml, NULL);

    g_assert_false(libvirt_network_has_dhcp(network));
    return libvirt_network_is_private(network);
}

static void test_private_networks(void)
{
    g_assert_true(is_private(""));
    g_assert_true(is_private("<forward/>"));
    g_assert_true(is_private("<forward mode='nat'/>"));
    g_assert_true(is_private("<forward mode='open'/>"));
    g_assert_false(is_private("<forward mode='route'/>"));
    g_assert_false(is_private("<forward mode='bridge'/>"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/xml/nics", test_nics);
    g_test_add_func("/xml/passt", test_passt);
    ADD_CASES(devices_cases, test_devices);
    g_test_add_func("/xml/broken", test_broken);
    g_test_add_func("/xml/entities", test_entities_are_not_expanded);
    g_test_add_func("/xml/network/lease-times", test_lease_times);
    g_test_add_func("/xml/network/raw-options", test_raw_options_hide_the_lease_time);
    g_test_add_func("/xml/network/private", test_private_networks);
    return g_test_run();
}
