/* Reading addresses and MACs from text, and writing them in their canonical form. */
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

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_CASES(parse_cases, test_parse);
    ADD_CASES(mac_cases, test_mac);
    return g_test_run();
}
