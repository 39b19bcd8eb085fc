/* The command's options, as a Terraform user is told of them. */
#include "terraform/wait/advice.h"
#include "terraform/wait/ready.h"

#define PIN \
    "00:11:22:33:44:55:66:77:88:99:AA:BB:CC:DD:EE:FF:" \
    "00:11:22:33:44:55:66:77:88:99:AA:BB:CC:DD:EE:FF"

typedef struct {
    const char *name;
    const char *resource;
    const char *text;
    const char *expected;
} AdviceCase;

static const AdviceCase cases[] = {
    { "/advice/family", "libvirt_domain", "If IPv6 will do: -6",
      "If IPv6 will do: wait_for_ipv6 = [[\"!link\"]] in the NIC's block" },
    { "/advice/link-local", "guestip_wait", "To take it: --ipv4 link",
      "To take it: wait_for_ipv4 = [[\"link\"]] in the NIC's block" },
    { "/advice/selector", "guestip_wait", "At once: --nic br0\nMore.",
      "At once: network_device { nic = \"br0\" }\nMore." },
    { "/advice/quoted-selector", "guestip_wait", "At once: --nic 'Ethernet 2'",
      "At once: network_device { nic = \"Ethernet 2\" }" },
    { "/advice/option-alone", "guestip_wait", "Give --nic one that it has: 0.",
      "Give `network_device.nic` one that it has: 0." },
    { "/advice/fingerprint", "proxmox_vm_qemu", "If so, use --fingerprint " PIN ".",
      "If so, use fingerprint = \"" PIN "\" in the provider block." },
    { "/advice/argument-of-another-resource", "libvirt_domain", "An agent would, and --port too.",
      "An agent would, and a guestip_wait's `port` too." },
    { "/advice/other-words-stay", "guestip_wait", "a--port: -42 --ports, virsh list --all \xff",
      "a--port: -42 --ports, virsh list --all \xff" },
};

static void test_advice(const void *data)
{
    const AdviceCase *row = data;
    const TfResource resource = { .name = row->resource };
    g_autofree char *advice = advice_with_arguments(row->text, &resource);

    g_assert_cmpstr(advice, ==, row->expected);
}

static void test_advice_names_ready_block(void)
{
    static const TfAttribute attributes[] = { READY_BLOCK_ROW, { 0 } };
    const TfResource resource = { .name = "libvirt_domain", .attributes = attributes };
    g_autofree char *advice = advice_with_arguments("Use --port, or --await-start.", &resource);

    g_assert_cmpstr(advice, ==,
                    "Use the `ready` block's `port`, or a guestip_wait's `await_start = true`.");
}

static void test_advice_on_trust_for_fronted_provider(void)
{
    static const TfAttribute attributes[] = { READY_BLOCK_ROW, { 0 } };
    const TfResource resource = { .name = "proxmox_vm_qemu", .attributes = attributes };
    g_autofree char *advice = advice_with_arguments(
        "Not trusted. If so, use --fingerprint " PIN ". Or use --ca-file FILE.", &resource);

    g_assert_cmpstr(advice, ==,
                    "Not trusted. Its SHA-256 is " PIN ". Or use the variable SSL_CERT_FILE.");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_test_add_data_func(cases[i].name, &cases[i], test_advice);
    g_test_add_func("/advice/ready-block", test_advice_names_ready_block);
    g_test_add_func("/advice/fronted-trust", test_advice_on_trust_for_fronted_provider);
    return g_test_run();
}
