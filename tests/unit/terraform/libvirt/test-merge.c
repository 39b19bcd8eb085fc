/* Merging an edit into a domain's XML. In each case `before` and `after` are what the old and the
 * new configuration define, and `current` is what libvirt has, with the changes of others. */
#include "terraform/providers/libvirt/domain/merge.h"
#include "terraform/providers/libvirt/xml-path.h"

typedef struct {
    const char *name;
    const char *before;
    const char *after;
    const char *current;
    const char *expected;
} MergeCase;

#define DEVICES(text) "<devices>" text "</devices>"
#define DISK(file, target, more) \
    "<disk><source file='" file "'/><target dev='" target "'/>" more "</disk>"

static const MergeCase cases[] = {
    { "/merge/text-brings-its-unit", "<memory unit='GiB'>1</memory>",
      "<memory unit='GiB'>2</memory>",
      "<memory unit='KiB'>1048576</memory><currentMemory>1</currentMemory><title>t</title>",
      "<memory unit='GiB'>2</memory><title>t</title>" },
    { "/merge/what-was-not-edited-stays", "<vcpu>1</vcpu>", "<vcpu>1</vcpu>", "<vcpu>4</vcpu>",
      "<vcpu>4</vcpu>" },
    { "/merge/boot-order", "<os/>", "<os><boot dev='network'/><boot dev='hd'/></os>",
      "<os><boot dev='hd'/></os>", "<os><boot dev='network'/><boot dev='hd'/></os>" },
    { "/merge/boot-order-replaces-that-of-devices", "<os/>", "<os><boot dev='hd'/></os>",
      "<os/>" DEVICES(DISK("a", "vda", "<boot order='1'/>")),
      "<os><boot dev='hd'/></os>" DEVICES(DISK("a", "vda", "")) },
    { "/merge/section-keeps-what-others-added", "<features><a/></features>", "",
      "<features><a/><b/></features>", "<features><b/></features>" },
    { "/merge/renamed-disk-keeps-its-settings", DEVICES(DISK("a", "vda", "")),
      DEVICES(DISK("a", "sda", "")), DEVICES(DISK("a", "vda", "<iotune/><address/>")),
      DEVICES(DISK("a", "sda", "<iotune/>")) },
    { "/merge/new-source-loses-the-old-layers", DEVICES(DISK("a", "vda", "")),
      DEVICES(DISK("b", "vda", "")), DEVICES(DISK("a", "vda", "<backingStore/>")),
      DEVICES(DISK("b", "vda", "")) },
    { "/merge/new-disk-overwrites-none", DEVICES(""), DEVICES(DISK("ours", "vdb", "")),
      DEVICES(DISK("theirs", "vdb", "")),
      DEVICES(DISK("theirs", "vdb", "") DISK("ours", "vdb", "")) },
    { "/merge/only-our-device-goes", DEVICES("<hostdev><source id='2'/></hostdev>"), DEVICES(""),
      DEVICES("<hostdev><source id='1'/></hostdev><hostdev><source id='2'/><address/></hostdev>"),
      DEVICES("<hostdev><source id='1'/></hostdev>") },
    { "/merge/new-mac-keeps-the-place", DEVICES("<interface><mac address='1'/></interface>"),
      DEVICES("<interface><mac address='2'/></interface>"),
      DEVICES("<interface><mac address='1'/><address/></interface>"),
      DEVICES("<interface><mac address='2'/><address/></interface>") },
};

static xmlDoc *parse_domain(const char *children)
{
    g_autofree char *text = g_strconcat("<domain>", children, "</domain>", NULL);
    xmlDoc *document = xml_parse(text, "domain", NULL);

    g_assert_nonnull(document);
    return document;
}

static void assert_merges(const MergeCase *row, const char *start)
{
    g_autoptr(xmlDoc) before = parse_domain(row->before);
    g_autoptr(xmlDoc) after = parse_domain(row->after);
    g_autoptr(xmlDoc) current = parse_domain(start);
    g_autoptr(xmlDoc) expected = parse_domain(row->expected);

    merge_definitions(xmlDocGetRootElement(current), xmlDocGetRootElement(before),
                      xmlDocGetRootElement(after));

    g_autofree char *merged_text = xml_format(xmlDocGetRootElement(current));
    g_autofree char *expected_text = xml_format(xmlDocGetRootElement(expected));
    g_assert_cmpstr(merged_text, ==, expected_text);
}

/* An apply that was killed leads to the same edit being merged again. */
static void test_merge(const void *data)
{
    const MergeCase *row = data;

    assert_merges(row, row->current);
    assert_merges(row, row->expected);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_test_add_data_func(cases[i].name, &cases[i], test_merge);
    return g_test_run();
}
