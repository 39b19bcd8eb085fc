/* Advice as a Terraform user reads it, from the guest's reply to the finished message. */
#include "core/advice.h"
#include "guestip-autoptr.h"
#include "terraform/wait/advice.h"
#include "terraform/wait/ready.h"
#include "util/reason.h"

#include <string.h>

static bool read_nothing(TfCall *call, GError **error)
{
    return true;
}

static const TfAttribute with_ready[] = { READY_BLOCK_ATTRIBUTE, { 0 } };
static const TfResource wait_resource = { .name = "guestip_wait" };
static const TfResource own_vm = { .name = "libvirt_domain",
                                   .attributes = with_ready,
                                   .read = read_nothing };
static const TfResource fronted_vm = { .name = "proxmox_vm_qemu", .attributes = with_ready };

static void test_every_kind_has_a_sentence(void)
{
    const TfResource *const resources[] = { &wait_resource, &own_vm, &fronted_vm, NULL };

    for (int kind = ADVICE_NONE + 1; kind < N_ADVICE_KINDS; kind++) {
        g_autofree char *for_command = advice_for_command(kind, "VALUE");

        for (size_t i = 0; i < G_N_ELEMENTS(resources); i++) {
            g_autofree char *sentence = tf_advice_sentence(kind, "VALUE", resources[i]);

            g_test_message("%s", for_command);
            g_assert_nonnull(sentence);
            g_assert_null(strstr(sentence, " -"));
            g_assert_cmpint(!strstr(sentence, "VALUE"), ==, !strstr(for_command, "VALUE"));
        }
    }
    g_assert_null(tf_advice_sentence((GuestipAdvice)N_ADVICE_KINDS, NULL, &wait_resource));
}

typedef struct {
    const char *name;
    const TfResource *resource;
    GuestipAdvice advice;
    const char *expected;
} PlaceCase;

static const PlaceCase place_cases[] = {
    { "/advice/place/wait", &wait_resource, GUESTIP_ADVICE_AGENT_OR_PORT_TELLS_AGE,
      "A guest agent would, and `port` proves it." },
    { "/advice/place/ready-block", &own_vm, GUESTIP_ADVICE_AGENT_OR_PORT_TELLS_AGE,
      "A guest agent would, and the `ready` block's `port` proves it." },
    { "/advice/place/no-ready-block", NULL, GUESTIP_ADVICE_AGENT_OR_PORT_TELLS_AGE,
      "A guest agent would, and a guestip_wait's `port` proves it." },
    { "/advice/place/own-provider", &own_vm, GUESTIP_ADVICE_SET_FINGERPRINT,
      "If the server's own console shows this SHA-256, use fingerprint = \"00:11\" in the provider "
      "block." },
    { "/advice/place/fronted-provider", &fronted_vm, GUESTIP_ADVICE_SET_FINGERPRINT,
      "Its SHA-256 is 00:11." },
};

static void test_place(const void *data)
{
    const PlaceCase *row = data;
    g_autofree char *sentence = tf_advice_sentence(row->advice, "00:11", row->resource);

    g_assert_cmpstr(sentence, ==, row->expected);
}

static void test_passing_copy_keeps_advice(void)
{
    g_autoptr(GError) refusal =
        error_advise(g_error_new_literal(REASON_ERROR, REASON_UNTRUSTED, "Not trusted."),
                     ADVICE_SET_FINGERPRINT, "00:11");
    g_autoptr(GError) copy = error_copy_as_passing(refusal);

    g_clear_error(&refusal);
    g_assert_error(copy, PASSING_ERROR, REASON_UNTRUSTED);

    g_autofree char *message = tf_advice_error(copy, &fronted_vm);
    g_assert_cmpstr(message, ==, "Not trusted. Its SHA-256 is 00:11.");
}

/* The guest's only address is on an interface that is not its NIC, so the advice names it. */
static GuestipResult *check_guest_with_interface(const char *json_name)
{
    g_autofree char *reply = g_strdup_printf(
        "[{\"name\": \"eth0\", \"hardware-address\": \"52:54:00:00:00:01\"},"
        " {\"name\": \"%s\", \"hardware-address\": \"52:54:00:00:00:02\", \"ip-addresses\":"
        "  [{\"ip-address-type\": \"ipv4\", \"ip-address\": \"10.0.0.5\", \"prefix\": 24}]}]",
        json_name);
    g_autoptr(GuestipRequest) request = guestip_request_new(GUESTIP_MODE_GET);

    g_assert_true(guestip_request_add_mac(request, "52:54:00:00:00:01", NULL));
    return guestip_check(request, "vm", reply, strlen(reply), NULL);
}

typedef struct {
    const char *name;
    const char *json_name;
    const char *table_cell;
    const char *advice;
} NameCase;

static const NameCase name_cases[] = {
    { "/advice/interface/plain", "lan", "  lan  ",
      "If lan is the one you want: network_device { nic = \"lan\" }" },
    { "/advice/interface/flag", "--timeout", "  --timeout  ",
      "If --timeout is the one you want: network_device { nic = \"--timeout\" }" },
    { "/advice/interface/advice", "a: --nic b", "  a: --nic b  ",
      "If a: --nic b is the one you want: network_device { nic = \"a: --nic b\" }" },
    { "/advice/interface/placeholder", "{quoted}", "  {quoted}  ",
      "If {quoted} is the one you want: network_device { nic = \"{quoted}\" }" },
    { "/advice/interface/template", "\\\"${a}%{b}", "  \"${a}%{b}  ",
      "If \"${a}%{b} is the one you want: network_device { nic = \"\\\"$${a}%%{b}\" }" },
};

static void test_interface_name(const void *data)
{
    const NameCase *row = data;
    g_autoptr(GuestipResult) result = check_guest_with_interface(row->json_name);
    g_autofree char *message = tf_advice_message(result, &wait_resource);

    g_assert_nonnull(strstr(message, row->table_cell));
    g_assert_cmpstr(strrchr(message, '\n') + strlen("\n  "), ==, row->advice);
}

static void test_quoted_error_stays(void)
{
    g_autoptr(GError) error =
        g_error_new(REASON_ERROR, REASON_UNSUPPORTED, "It said: use --timeout or --ca-file FILE.");
    g_autoptr(GError) copy = g_error_copy(error_advise(error, ADVICE_DROP_ROUTABLE, NULL));

    g_prefix_error(&copy, "No routes. ");
    g_autofree char *message = tf_advice_error(copy, &wait_resource);
    g_assert_cmpstr(message, ==,
                    "No routes. It said: use --timeout or --ca-file FILE. Leave `routable` out.");
}

static char *give_sentence(GuestipAdvice advice, const char *value, void *sentence)
{
    return g_strdup(sentence);
}

static void test_wording_of_a_caller(void)
{
    g_autoptr(GuestipResult) result = check_guest_with_interface("lan");
    g_autofree char *declined = guestip_result_format_message(result, give_sentence, NULL);
    g_autofree char *worded = guestip_result_format_message(result, give_sentence, "Do\nthis.");

    g_assert_cmpstr(declined, ==, guestip_result_get_message(result));
    g_assert_true(g_str_has_suffix(worded, "\n  Do\\x0athis."));
    g_assert_null(guestip_result_format_warning(result, 0, give_sentence, NULL));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/advice/every-kind", test_every_kind_has_a_sentence);
    for (size_t i = 0; i < G_N_ELEMENTS(place_cases); i++)
        g_test_add_data_func(place_cases[i].name, &place_cases[i], test_place);
    for (size_t i = 0; i < G_N_ELEMENTS(name_cases); i++)
        g_test_add_data_func(name_cases[i].name, &name_cases[i], test_interface_name);
    g_test_add_func("/advice/passing-copy", test_passing_copy_keeps_advice);
    g_test_add_func("/advice/quoted-error", test_quoted_error_stays);
    g_test_add_func("/advice/wording-of-a-caller", test_wording_of_a_caller);
    return g_test_run();
}
