/* Properties of the XML and the images that the resources write, on seeded random input. */
#include "terraform/images/cidata.h"
#include "terraform/providers/libvirt/domain/machine-type.h"
#include "terraform/providers/libvirt/network/definition.h"
#include "terraform/providers/libvirt/xml-path.h"

enum {
    ROUNDS = 500
};

static char *random_markup(GRand *random)
{
    static const char *const pieces[] = { "<",    ">",  "&",  "'",    "\"", "&amp;", "]]>", "<!--",
                                          "</a>", "\n", "\t", "\r\n", "é",  "/",     "@",   "x" };
    GString *text = g_string_new("a");

    for (int count = g_rand_int_range(random, 0, 12); count > 0; count--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(text, false);
}

static void test_text_stays_text(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *text = random_markup(random);
        g_autoptr(xmlDoc) written = xml_new("a");

        xml_put(xmlDocGetRootElement(written), "b/c", text);
        xml_put(xmlDocGetRootElement(written), "b/@d", text);

        g_autofree char *xml = xml_format(xmlDocGetRootElement(written));
        g_autoptr(xmlDoc) read = xml_parse(xml, "a", NULL);
        g_assert_cmpstr(xml_value(xmlDocGetRootElement(read), "b/c"), ==, text);
        g_assert_cmpstr(xml_value(xmlDocGetRootElement(read), "b/@d"), ==, text);
    }
}

static Address address_at(const xmlNode *node, const char *path)
{
    Address address;

    g_assert_true(address_parse(xml_value(node, path), &address));
    return address;
}

static void test_range_lies_in_subnet(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);

    for (int round = 0; round < ROUNDS; round++) {
        const guint32 bytes[] = { g_rand_int(random), g_rand_int(random), g_rand_int(random),
                                  g_rand_int(random) };
        Address subnet = address_from_bytes(round % 2 ? FAMILY_IPV4 : FAMILY_IPV6, bytes);
        subnet.prefix = g_rand_int_range(random, 1, address_bits(&subnet) - 2);

        g_autofree char *cidr = g_strdup_printf("%s/%d", address_text(&subnet).text, subnet.prefix);
        g_autoptr(TfValue) network = tf_value_new_object();
        tf_set_string(network, "addresses.0", cidr);
        g_autoptr(xmlDoc) definition = network_definition(network);

        const xmlNode *ip = xml_child(xmlDocGetRootElement(definition), "ip");
        const Address base = network_base(subnet);
        const Address host = address_at(ip, "@address");
        const Address first = address_at(ip, "dhcp/range/@start");
        const Address last = address_at(ip, "dhcp/range/@end");
        g_assert_cmpint(address_compare(&base, &host), <, 0);
        g_assert_cmpint(address_compare(&host, &first), <, 0);
        g_assert_cmpint(address_compare(&first, &last), <, 0);
        g_assert_true(network_contains(&subnet, &host) && network_contains(&subnet, &last));
    }
}

/* A refresh reads whatever has become of a cloud-init disk. */
static void test_damaged_image(void)
{
    const CidataFile files[] = { { "user-data", "é\r\n" }, { "meta-data", NULL }, { 0 } };
    g_autoptr(GBytes) image = cidata_write(files, NULL);
    g_autoptr(GHashTable) read = cidata_read(image, NULL);

    g_assert_cmpstr(g_hash_table_lookup(read, "user-data"), ==, "é\r\n");
    g_assert_cmpstr(g_hash_table_lookup(read, "meta-data"), ==, "");

    for (size_t size = 0; size < 48000; size += 4000) {
        g_autoptr(GBytes) part = g_bytes_new_from_bytes(image, 0, size);
        g_autoptr(GError) error = NULL;

        g_assert_null(cidata_read(part, &error));
        g_assert_nonnull(error);
    }
}

static void test_machine_survives_upgrade(void)
{
    g_autoptr(xmlDoc) document =
        xml_parse("<arch><machine canonical='pc-i440fx-8.0'>pc</machine></arch>", "arch", NULL);
    const xmlNode *arch = xmlDocGetRootElement(document);

    g_assert_true(machine_matches(arch, "pc", "pc-i440fx-8.0"));
    g_assert_true(machine_matches(arch, "pc", "pc-i440fx-7.2"));
    g_assert_false(machine_matches(arch, "pc", "pc-q35-8.0"));
    g_assert_false(machine_matches(arch, "pc-i440fx-8.0", "pc-i440fx-7.2"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/xml/text-stays-text", test_text_stays_text);
    g_test_add_func("/network/range-lies-in-subnet", test_range_lies_in_subnet);
    g_test_add_func("/cidata/damaged-image", test_damaged_image);
    g_test_add_func("/machine/survives-upgrade", test_machine_survives_upgrade);
    return g_test_run();
}
