/* The promises of the library's public header that tests of the command cannot check. */
#include "guestip-autoptr.h"
#include "support.h"

#include <string.h>

#define REPLY \
    "[{\"name\": \"eth0\", \"hardware-address\": \"" MAC_A "\", \"ip-addresses\": [" \
    "{\"ip-address\": \"fe80::1\"}, {\"ip-address\": \"127.0.0.2\"}, " \
    "{\"ip-address\": \"10.0.0.5\", \"prefix\": 24}]}]"

static void test_reading_a_result(void)
{
    g_autoptr(GuestipRequest) request = guestip_request_new(GUESTIP_MODE_GET);
    g_assert_true(guestip_request_add_rule(request, GUESTIP_FAMILY_IPV6, "link", NULL));
    g_assert_true(guestip_request_add_condition(request, "eth0", NULL));

    GuestipResult *original = guestip_check(request, "web", REPLY, strlen(REPLY), NULL);
    g_autoptr(GuestipResult) result = guestip_result_copy(original);
    guestip_result_free(original);

    g_assert_cmpstr(guestip_result_get_address(result), ==, "10.0.0.5");
    g_assert_cmpstr(guestip_result_get_address_of_family(result, GUESTIP_FAMILY_IPV4), ==,
                    "10.0.0.5");
    g_assert_cmpstr(guestip_result_get_address_of_family(result, GUESTIP_FAMILY_IPV6), ==,
                    "fe80::1");
    g_assert_cmpuint(guestip_result_get_match_condition(result, 1), ==, 1);
    g_assert_cmpuint(guestip_result_get_match_rule(result, 1), ==, 0);
    g_assert_cmpuint(guestip_result_get_match_rule(result, 2), ==, SIZE_MAX);
    g_assert_null(guestip_result_get_match(result, 2));
    g_assert_null(guestip_result_get_warning(result, 0));

    const GuestipInterface *eth0 = guestip_result_get_interface(result, 0);
    g_assert_true(guestip_address_get_interface(guestip_result_get_match(result, 0)) == eth0);
    g_assert_cmpint(guestip_address_get_rank(guestip_interface_get_address(eth0, 0)), ==, 1);
    g_assert_cmpint(guestip_address_get_rank(guestip_interface_get_address(eth0, 1)), ==, -1);
    g_assert_cmpint(guestip_address_get_rank(guestip_interface_get_address(eth0, 2)), ==, 0);
    g_assert_null(guestip_interface_get_address(eth0, 3));
}

typedef struct {
    const char *path;
    GuestipMode mode;
    unsigned settle_ms;
    unsigned timeout_ms;
    bool valid;
} SettleCase;

static const SettleCase settle_cases[] = {
    { "/request/settle/shorter", GUESTIP_MODE_WAIT, 999, 1000, true },
    { "/request/settle/as-long-as-the-limit", GUESTIP_MODE_WAIT, 1000, 1000, false },
    { "/request/settle/no-limit", GUESTIP_MODE_WAIT, 1000, 0, true },
    { "/request/settle/watch", GUESTIP_MODE_WATCH, 2000, 1000, true },
    { "/request/settle/one-look", GUESTIP_MODE_GET, 1, 1000, false },
};

static void test_validating_settle(const void *data)
{
    const SettleCase *row = data;
    g_autoptr(GuestipRequest) request = guestip_request_new(row->mode);

    guestip_request_set_settle(request, row->settle_ms);
    guestip_request_set_timeout(request, row->timeout_ms);
    g_assert_cmpint(guestip_request_validate(request, NULL), ==, row->valid);
}

static void test_parts_of_targets(void)
{
    g_autoptr(GuestipRequest) request = guestip_request_new(GUESTIP_MODE_GET);

    g_assert_true(guestip_request_add_target(request, "qemu:///system#a#b", NULL));
    g_assert_true(guestip_request_add_target(request, "a#b://c", NULL));
    g_assert_cmpstr(guestip_request_get_target_uri(request, 0), ==, "qemu:///system");
    g_assert_cmpstr(guestip_request_get_target_vm(request, 0), ==, "a#b");
    g_assert_null(guestip_request_get_target_uri(request, 1));
    g_assert_cmpstr(guestip_request_get_target_vm(request, 1), ==, "a#b://c");
    g_assert_null(guestip_request_get_target_vm(request, 2));
}

static void test_only_an_answer_proves_no_address(void)
{
    g_autoptr(GuestipRequest) request = guestip_request_new(GUESTIP_MODE_GET);
    g_assert_true(guestip_request_add_rule(request, GUESTIP_FAMILY_IPV4, "!private", NULL));

    g_autoptr(GuestipResult) answered = guestip_check(request, "web", REPLY, strlen(REPLY), NULL);
    g_autoptr(GuestipResult) garbled = guestip_check(request, "web", "[", 1, NULL);
    g_assert_true(guestip_result_proves_no_address(answered));
    g_assert_false(guestip_result_is_unchecked(answered));
    g_assert_null(guestip_result_get_address_of_family(answered, GUESTIP_FAMILY_IPV4));
    g_assert_false(guestip_result_proves_no_address(garbled));
}

static void test_a_failed_call_changes_nothing(void)
{
    g_autoptr(GuestipRequest) request = guestip_request_new(GUESTIP_MODE_GET);
    g_autoptr(GuestipError) error = NULL;

    g_assert_false(guestip_request_add_ignored(request, "10.0.0.0/8,oops", &error));
    g_assert_cmpint(guestip_error_get_code(error), ==, GUESTIP_ERROR_INVALID);
    g_assert_false(guestip_request_add_sources(request, "lease,oops", NULL));
    g_assert_false(guestip_request_add_rule(request, GUESTIP_FAMILY_IPV6, "link,oops", NULL));

    g_autoptr(GuestipResult) result = guestip_check(request, "web", REPLY, strlen(REPLY), NULL);
    g_assert_cmpstr(guestip_result_get_address(result), ==, "10.0.0.5");
}

typedef struct {
    const char *path;
    const char *target;
    bool has_password;
} TargetCase;

static const TargetCase target_cases[] = {
    { "/target/password", "proxmox://root:s3cret@pve#web", true },
    { "/target/password-with-a-hash", "proxmox://root:s3#cret@pve#web", true },
    { "/target/password-with-a-slash", "vsphere://me:s3/cret@vc#web", true },
    { "/target/password-after-a-realm", "proxmox://root@pam:s3cret@pve#web", true },
    { "/target/password-after-a-bracket", "vsphere://ci[2]:s3cret@vc#web", true },
    { "/target/token", "proxmox://root@pam!ci=s3cret@pve#web", true },
    { "/target/token-and-no-vm", "proxmox://root@pam!ci=s3cret@pve", true },
    { "/target/query-and-no-vm", "proxmox://pve?token=s3cret", true },
    { "/target/equals-in-a-query", "qemu+ssh://host?keyfile=/id#web", false },
    { "/target/user-and-port", "qemu+ssh://root@host:22/system#web", false },
    { "/target/at-in-the-name", "proxmox://pve:8006#web@2", false },
    { "/target/ipv6", "qemu+ssh://root@[fd00::1]/system#web@2", false },
    { "/target/at-in-a-path", "qga:///run/vm:1/qemu@web.sock", false },
};

static void test_passwords_in_targets(const void *data)
{
    const TargetCase *row = data;
    g_autoptr(GuestipRequest) request = guestip_request_new(GUESTIP_MODE_WAIT);
    g_autoptr(GuestipError) error = NULL;

    g_assert_cmpint(guestip_request_add_target(request, row->target, &error), !=,
                    row->has_password);
    if (error)
        g_assert_null(strstr(guestip_error_get_message(error), "cret"));
}

static void test_schemes_are_read_in_any_case_and_not_kept(void)
{
    g_autoptr(GuestipRequest) request = guestip_request_new(GUESTIP_MODE_WAIT);

    g_assert_true(guestip_request_add_target(request, "QGA:///run/web.sock", NULL));
    g_assert_true(guestip_request_add_target(request, "job-1234:web", NULL));
    g_assert_cmpuint(g_quark_try_string("job-1234"), ==, 0);
}

static void test_filter(void)
{
    const char *const addresses[] = {
        "fe80::1", "10.0.0.9/32", "junk", "FD00::0:1", " 10.0.0.5/24", "127.0.0.1", "fd00::1", NULL,
    };
    const char *const expected[] = { "10.0.0.5", "10.0.0.9", "fd00::1", NULL };
    char **filtered = guestip_filter(addresses, "!link", NULL);

    g_assert_cmpstrv(filtered, expected);
    guestip_strings_free(filtered);
    g_assert_null(guestip_filter(addresses, "oops", NULL));
}

typedef struct {
    GuestipClient *client;
    GuestipRequest *request;
    GuestipCancel *cancel;
} Shared;

static void *wait_on_shared(void *data)
{
    const Shared *shared = data;
    guestip_client_set_insecure(shared->client, g_random_boolean());
    return guestip_client_wait(shared->client, shared->request, shared->cancel, NULL);
}

static GuestipRequest *endless_request(void)
{
    GuestipRequest *request = guestip_request_new(GUESTIP_MODE_WAIT);
    g_assert_true(guestip_request_add_target(request, "qga:///nonexistent/b.sock#b", NULL));
    g_assert_true(guestip_request_add_target(request, "qga:///nonexistent/a.sock#a", NULL));
    guestip_request_set_await_start(request, true);
    return request;
}

static void test_threads_share_a_client_and_one_cancel(void)
{
    g_autoptr(GuestipClient) client = guestip_client_new(NULL);
    g_autoptr(GuestipRequest) request = endless_request();
    g_autoptr(GuestipCancel) cancel = guestip_cancel_new(NULL);
    Shared shared = { client, request, cancel };
    GThread *threads[16];

    /* Half of the threads start only after the cancellation. */
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        if (i == G_N_ELEMENTS(threads) / 2)
            guestip_cancel_trigger(cancel);
        threads[i] = g_thread_new("waiter", wait_on_shared, &shared);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        g_autoptr(GuestipResults) results = g_thread_join(threads[i]);
        const GuestipResult *second = guestip_results_get(results, 1);

        g_assert_cmpuint(guestip_results_get_count(results), ==, 2);
        g_assert_cmpstr(guestip_result_get_name(second), ==, "a");
        g_assert_cmpint(guestip_result_get_status(second), ==, GUESTIP_STATUS_CANCELLED);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/result/reading", test_reading_a_result);
    g_test_add_func("/request/failed-call", test_a_failed_call_changes_nothing);
    g_test_add_func("/result/proves-no-address", test_only_an_answer_proves_no_address);
    ADD_CASES(settle_cases, test_validating_settle);
    g_test_add_func("/target/parts", test_parts_of_targets);
    ADD_CASES(target_cases, test_passwords_in_targets);
    g_test_add_func("/target/scheme", test_schemes_are_read_in_any_case_and_not_kept);
    g_test_add_func("/filter", test_filter);
    g_test_add_func("/client/threads", test_threads_share_a_client_and_one_cancel);
    return g_test_run();
}
