/* Reading addresses and MACs, and ranking addresses. */
#include "core/rank.h"
#include "support.h"

typedef struct {
    const char *path;
    const char *text;
    const char *canonical; /* NULL if it is no address */
    int prefix;
    const char *unusable;
} ParseCase;

static const ParseCase parse_cases[] = {
    { "/address/ipv4", "10.0.0.5/24", "10.0.0.5", 24, NULL },
    { "/address/canonical", "2001:0DB8:0:0:1:0:0:5", "2001:db8::1:0:0:5", -1, NULL },
    { "/address/one-zero-group", "2001:db8:0:1:1:1:1:1", "2001:db8:0:1:1:1:1:1", -1, NULL },
    { "/address/zone", "fe80::1%12/64", "fe80::1", 64, NULL },
    { "/address/impossible-prefix", "10.0.0.5/255", "10.0.0.5", -1, NULL },
    { "/address/negative-prefix", "10.0.0.5/-1", "10.0.0.5", -1, NULL },
    { "/address/short", "10.0.5", NULL, 0, NULL },
    { "/address/octal", "010.0.0.5", NULL, 0, NULL },
    { "/address/empty", "", NULL, 0, NULL },
    { "/address/this-network", "0.1.2.3", "0.1.2.3", -1, "unspecified" },
    { "/address/loopback", "127.9.9.9", "127.9.9.9", -1, "loopback" },
    { "/address/last-multicast", "239.255.255.255", "239.255.255.255", -1, "multicast" },
    { "/address/after-multicast", "240.0.0.1", "240.0.0.1", -1, NULL },
    { "/address/broadcast", "255.255.255.255", "255.255.255.255", -1, "broadcast" },
    { "/address/mapped", "::ffff:a00:1", "::ffff:10.0.0.1", -1, "IPv4-mapped" },
    { "/address/ipv6-multicast", "ff02::1", "ff02::1", -1, "multicast" },
};

static void test_parse(const void *data)
{
    const ParseCase *row = data;
    Address address;

    g_assert_cmpint(address_parse(row->text, &address), ==, row->canonical != NULL);
    if (!row->canonical)
        return;

    const AddressText text = address_text(&address);
    g_assert_cmpstr(text.text, ==, row->canonical);
    g_assert_cmpint(address.prefix, ==, row->prefix);
    g_assert_cmpstr(address_unusable_kind(&address), ==, row->unusable);
}

typedef struct {
    const char *path;
    const char *text;
    const char *canonical;
} MacCase;

static const MacCase mac_cases[] = {
    { "/mac/upper-case", "52:54:00:2E:06:6F", MAC_A },
    { "/mac/dashes-unpadded", "52-54-0-2e-6-6f", MAC_A },
    { "/mac/five-bytes", "52:54:00:2e:06", NULL },
    { "/mac/seven-bytes", "52:54:00:2e:06:6f:00", NULL },
    { "/mac/three-digits", "52:54:000:2e:06:6f", NULL },
};

static void test_mac(const void *data)
{
    const MacCase *row = data;
    Mac mac = { { 0 } };
    const bool parsed = mac_parse(row->text, &mac);
    const MacText text = mac_text(&mac);

    g_assert_cmpstr(parsed ? text.text : NULL, ==, row->canonical);
}

typedef struct {
    const char *path;
    const char *better;
    const char *worse;
} RankCase;

/* The NIC is MAC_A, and declares 10.9.9.9 and fd00::9. */
static const RankCase rank_cases[] = {
    { "/rank/link-local-last", "fd00::1/64", "169.254.1.1/16" },
    { "/rank/ipv4-first", "10.0.0.5/32", "fd00::9/64" },
    { "/rank/declared-before-prefix", "10.9.9.9/32", "10.0.0.5/24" },
    { "/rank/floating-last", "10.0.0.9/24", "10.0.0.5/32" },
    { "/rank/declared-before-global", "fd00::9/64", "2001:db8::1/64" },
    { "/rank/global-before-stable", "2001:db8::1c2d:3e4f:5a6b:7c8d/64", "fd00::1/64" },
    { "/rank/dhcpv6", "2001:db8::9c1e:44d0:7b3a:e215/128", "2001:db8::1c2d:3e4f:5a6b:7c8d/64" },
    { "/rank/own-eui64", "2001:db8::5054:ff:fe2e:66f/64", "2001:db8::5054:ff:fe2e:66e/64" },
    { "/rank/numbered", "2001:db8:1::ffff:ffff/64", "2001:db8::1:0:0/64" },
    { "/rank/lowest", "2001:db8::5/64", "2001:db8::6/64" },
};

static void test_rank(const void *data)
{
    const RankCase *row = data;
    g_autoptr(Observation) machine = machine_from_text("0 " MAC_A " 10.9.9.9 fd00::9");
    const Nic *nic = machine->nics->pdata[0];
    const Address better = must_parse_address(row->better);
    const Address worse = must_parse_address(row->worse);

    g_assert_cmpint(rank_compare(&better, &worse, &nic->mac, nic->declared), <, 0);
    g_assert_cmpint(rank_compare(&worse, &better, &nic->mac, nic->declared), >, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_CASES(parse_cases, test_parse);
    ADD_CASES(mac_cases, test_mac);
    ADD_CASES(rank_cases, test_rank);
    return g_test_run();
}
