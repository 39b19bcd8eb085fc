/* Fuzzes the parsers of libvirt's domain and network XML, and the queries on their results. */
#include "fuzz.h"
#include "hypervisors/libvirt/domain-xml.h"
#include "hypervisors/libvirt/network-xml.h"
#include "util/reason.h"

static void assert_refused(const GError *error)
{
    g_assert_cmpint(error_reason(error), ==, REASON_BAD_REPLY);
    assert_printable(error->message);
}

static void check_domain(const char *xml)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(DomainDef) domain = libvirt_domain_parse(xml, &error);
    int previous_index = -1;

    if (!domain) {
        assert_refused(error);
        return;
    }
    g_assert_true(g_utf8_validate(domain->name, -1, NULL));
    g_assert_true(libvirt_domain_same_devices(domain, domain));
    for (unsigned i = 0; i < domain->nics->len; i++) {
        const DomainNic *nic = libvirt_domain_nic(domain, i);

        g_assert_cmpint(nic->index, >, previous_index);
        g_assert_nonnull(libvirt_domain_find_nic(domain, &nic->mac));
        previous_index = nic->index;
    }
}

static void check_network(const char *xml)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(NetworkDef) network = libvirt_network_parse(xml, &error);
    g_autoptr(GArray) reserved = g_array_new(false, false, sizeof(Address));
    const Mac mac = { { 0x52, 0x54, 0x00, 0x2e, 0x06, 0x6f } };

    if (!network) {
        assert_refused(error);
        return;
    }
    libvirt_network_append_reserved(network, &mac, reserved);
    for (unsigned i = 0; i < reserved->len; i++) {
        const Address *address = &g_array_index(reserved, Address, i);

        assert_sound_address(address);
        g_assert_true(libvirt_network_has_dhcp(network));
        g_assert_cmpint(libvirt_network_lease_time(network, address), >=, 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *xml = g_strndup(size ? (const char *)data : "", size);

    check_domain(xml);
    check_network(xml);
    return 0;
}
