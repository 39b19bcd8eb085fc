/* What guestip chooses when no rule is given: which of a guest's interfaces are its NICs, and which
 * of a NIC's addresses is the best. */
#include "core/guest.h"
#include "support.h"

static Guest *guest_from_text(const char *nics, const char *interfaces, const char *leases)
{
    g_autoptr(Criteria) criteria = criteria_new();
    g_autoptr(Observation) machine = machine_from_text(nics);
    g_autoptr(Observation) agent = interfaces_from_text(interfaces);
    g_autoptr(Observation) leased = interfaces_from_text(leases);
    const Evidence evidence = {
        .looks = { [TOPIC_MACHINE].seen = machine,
                   [TOPIC_AGENT].seen = agent,
                   [TOPIC_LEASE].seen = leased },
    };
    return guest_new(criteria, &evidence);
}

typedef struct {
    const char *path;
    const char *better;
    const char *worse;
} RankCase;

/* The NIC is MAC_A, and declares 10.9.9.9 and fd00::9. It has leased 10.7.7.7 and fd00::77:0:0:7.
 */
static const RankCase rank_cases[] = {
    { "/rank/link-local-last", "fd00::1/64", "169.254.1.1/16" },
    { "/rank/ipv4-first", "10.0.0.5/32", "fd00::9/64" },
    { "/rank/declared-before-prefix", "10.9.9.9/32", "10.0.0.5/24" },
    { "/rank/floating-last", "10.0.0.9/24", "10.0.0.5/32" },
    { "/rank/declared-before-global", "fd00::9/64", "2001:db8::1/64" },
    { "/rank/global-before-stable", "2001:db8::1c2d:3e4f:5a6b:7c8d/64", "fd00::1/64" },
    { "/rank/dhcpv6", "2001:db8:1::9c1e:44d0:7b3a:e215/128", "2001:db8::1c2d:3e4f:5a6b:7c8d/64" },
    { "/rank/numbered-dhcpv6", "2001:db8::1:5/128", "2001:db8::1c2d:3e4f:5a6b:7c8d/64" },
    { "/rank/windows-temporary", "2001:db8::9c1e:44d0:7b3a:e215/64",
      "2001:db8::1c2d:3e4f:5a6b:7c8d/128" },
    { "/rank/leased", "10.7.7.7/24", "10.0.0.5/24" },
    { "/rank/leased-before-prefix", "10.7.7.7/32", "10.0.0.5/24" },
    { "/rank/leased-ipv6", "fd00::77:0:0:7/128", "fd00::5/64" },
    { "/rank/declared-before-leased", "10.9.9.9/24", "10.7.7.7/24" },
    { "/rank/global-before-leased", "2001:db8::1/64", "fd00::77:0:0:7/128" },
    { "/rank/own-eui64", "2001:db8::5054:ff:fe2e:66f/64", "2001:db8::5054:ff:fe2e:66e/64" },
    { "/rank/numbered", "2001:db8:1::ffff:ffff/64", "2001:db8::1:0:0/64" },
    { "/rank/lowest", "2001:db8::5/64", "2001:db8::6/64" },
};

static void assert_best(const char *first, const char *second, const char *best)
{
    g_autofree char *interfaces = g_strdup_printf("eth0 " MAC_A " %s %s", first, second);
    Guest *guest = guest_from_text("0 " MAC_A " 10.9.9.9 fd00::9", interfaces,
                                   "- " MAC_A " 10.7.7.7 fd00::77:0:0:7; - " MAC_B " 10.0.0.5");
    const GuestAddress *chosen = guest_nic(guest, 0)->candidates->pdata[0];
    const Address expected = must_parse_address(best);

    g_assert_cmpstr(chosen->text.text, ==, address_text(&expected).text);
    guest_free(guest);
}

static void test_rank(const void *data)
{
    const RankCase *row = data;

    assert_best(row->better, row->worse, row->better);
    assert_best(row->worse, row->better, row->better);
}

#define RANDOM " a6:1f:70:3c:55:02 "
#define HYPER_V " 00:15:5d:40:1a:00 "

typedef struct {
    const char *path;
    const char *interfaces;
    const char *nics; /* the names of those that are taken for NICs, in order */
} NicCase;

static const NicCase nic_cases[] = {
    { "/nics/vendor-first", "vpn" RANDOM "100.90.14.7/32; eth0 " MAC_A, "eth0 vpn" },
    { "/nics/proxmox-prefix", "br0" RANDOM "10.0.0.5; ens18 bc:24:11:00:00:01", "ens18 br0" },
    { "/nics/order-within-a-kind", "b " MAC_B "; a " MAC_A, "b a" },
    { "/nics/random-mac-alone", "eth0" RANDOM "10.0.0.5", "eth0" },
    { "/nics/gateway", "hassio" RANDOM "172.30.32.1/23 fe80::1; eth0 " MAC_A, "eth0" },
    { "/nics/gateway-alone", "hassio" RANDOM "172.30.32.1/23", "" },
    { "/nics/gateway-of-a-windows-vpn", "LAN 00:ff:6b:21:9c:04 10.8.0.1", "" },
    { "/nics/router", "lan " MAC_A " 192.168.1.1", "lan" },
    { "/nics/router-with-a-real-card", "lan 3c:fd:fe:00:00:01 192.168.1.1", "lan" },
    { "/nics/gateway-address-floats", "eth0" RANDOM "10.0.0.1 10.0.0.5", "eth0" },
    { "/nics/external-switch",
      "vethDefault" HYPER_V "172.27.96.1/20; vethExternal " MAC_A " 10.0.0.5", "vethExternal" },
    { "/nics/switch-beside-a-nic", "vethInternal" HYPER_V "192.168.50.2; eth0" RANDOM "10.0.0.5",
      "eth0" },
    { "/nics/switch-beside-a-vpn", "Tailscale 00:ff:6b:21:9c:04 100.90.14.7; vethExternal " MAC_A,
      "vethExternal" },
    { "/nics/libvirts-bridge", "virbr0 " MAC_A " 192.168.122.1", "" },
    { "/nics/virtual-with-a-random-mac", "veth1" RANDOM "10.0.0.5", "" },
};

static void test_nics(const void *data)
{
    const NicCase *row = data;
    Guest *guest = guest_from_text("", row->interfaces, "");
    g_autoptr(GString) names = g_string_new(NULL);

    for (guint i = 0; i < guest->nics->len; i++) {
        const GuestInterface *first = guest_nic(guest, (int)i)->interfaces->pdata[0];
        g_string_append_printf(names, "%s%s", i ? " " : "", first->name);
    }
    g_assert_cmpstr(names->str, ==, row->nics);
    guest_free(guest);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_CASES(rank_cases, test_rank);
    ADD_CASES(nic_cases, test_nics);
    return g_test_run();
}
