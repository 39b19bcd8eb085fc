/* How the Proxmox API client renews its login ticket, queues requests and cancels them. The clock
 * and the HTTP client are fakes. */
#include "fake-http.h"
#include "hypervisors/proxmox/api/requests.h"

#include <string.h>

#define MINUTES(n) SECONDS((n)*60)

typedef struct {
    Loop *loop;
    ProxmoxApi *api;
    GPtrArray *replies;
} Fixture;

static void set_up(Fixture *fixture, const void *data)
{
    const ProxmoxCredentials credentials = { .user = "ops@pve", .password = "a&b=c;d+ é" };
    ProxmoxAccount *account = proxmox_account_new("https://h:8006/api2/json", &credentials, NULL);

    fixture->loop = loop_new_with_fake_clock();
    fixture->replies = g_ptr_array_new_with_free_func(proxmox_reply_free);
    fixture->api = proxmox_api_new(fixture->loop, account, &(HttpTrust){ 0 });
}

static void tear_down(Fixture *fixture, const void *data)
{
    g_clear_pointer(&fixture->api, proxmox_api_free);
    g_ptr_array_unref(fixture->replies);
    loop_free(fixture->loop);
}

static void keep_reply(ProxmoxReply *reply, void *replies)
{
    g_ptr_array_add(replies, reply);
}

static void send_request(Fixture *fixture, const ProxmoxRequest *request)
{
    proxmox_api_send(fixture->api, request, keep_reply, fixture->replies);
}

static void get(Fixture *fixture, const char *path)
{
    send_request(fixture, &(ProxmoxRequest){ .path = path });
}

static void grant_ticket(const char *ticket)
{
    g_autofree char *json =
        g_strdup_printf("{'data': {'ticket': '%s', 'CSRFPreventionToken': 'csrf'}}", ticket);

    g_assert_cmpstr(fake_http_call(0)->url, ==, "https://h:8006/api2/json/access/ticket");
    fake_http_answer(0, 200, json);
}

static void answer_with_ticket(const char *ticket)
{
    g_autofree char *headers =
        g_strdup_printf("Cookie: PVEAuthCookie=%s\nCSRFPreventionToken: csrf", ticket);

    g_assert_cmpstr(fake_http_call(0)->headers, ==, headers);
    fake_http_answer(0, 200, "{'data': null}");
}

static void log_in(Fixture *fixture)
{
    get(fixture, "/version");
    grant_ticket("first");
    answer_with_ticket("first");
    g_ptr_array_set_size(fixture->replies, 0);
}

static const ProxmoxReply *only_reply(const Fixture *fixture)
{
    g_assert_cmpuint(fixture->replies->len, ==, 1);
    return fixture->replies->pdata[0];
}

static void test_requests_share_a_login(Fixture *fixture, const void *data)
{
    get(fixture, "/version");
    get(fixture, "/nodes/a/qemu");
    g_assert_cmpuint(fake_http_count(), ==, 1);
    g_assert_cmpstr(fake_http_call(0)->body, ==,
                    "username=ops%40pve&password=a%26b%3Dc%3Bd%2B%20%C3%A9");

    grant_ticket("PVE:a+/=");
    g_assert_cmpuint(fake_http_count(), ==, 2);
    answer_with_ticket("PVE%3Aa%2B%2F%3D");
}

static void test_renewal_delays_nothing(Fixture *fixture, const void *data)
{
    log_in(fixture);
    loop_advance(fixture->loop, MINUTES(61));

    get(fixture, "/version");
    g_assert_cmpuint(fake_http_count(), ==, 2);
    grant_ticket("second");
    answer_with_ticket("first");
    get(fixture, "/version");
    answer_with_ticket("second");
}

static void test_failed_renewal_is_not_repeated(Fixture *fixture, const void *data)
{
    log_in(fixture);
    loop_advance(fixture->loop, MINUTES(61));
    get(fixture, "/version");
    fake_http_answer(0, 401, "");
    answer_with_ticket("first");
    get(fixture, "/version");
    answer_with_ticket("first");

    loop_advance(fixture->loop, MINUTES(58));
    get(fixture, "/version");
    g_assert_cmpuint(fake_http_count(), ==, 1);
    grant_ticket("second");
    answer_with_ticket("second");
}

static void test_refusal_is_retried_once(Fixture *fixture, const void *data)
{
    log_in(fixture);
    get(fixture, "/version");
    fake_http_answer(0, 401, "");
    grant_ticket("second");
    fake_http_answer(0, 401, "");

    g_assert_cmpuint(fake_http_count(), ==, 0);
    g_assert_error(only_reply(fixture)->error, REASON_ERROR, REASON_DENIED);
}

static void test_node_keeps_a_worker(Fixture *fixture, const void *data)
{
    log_in(fixture);
    get(fixture, "/nodes/a/qemu/100/agent/network-get-interfaces");
    get(fixture, "/nodes/a/qemu/101/status/current");
    send_request(fixture, &(ProxmoxRequest){ "PUT", .path = "/nodes/a/qemu/102/config" });
    g_assert_cmpuint(fake_http_count(), ==, 2);

    get(fixture, "/nodes/a/qemu/102/config");
    get(fixture, "/nodes/ab/qemu");
    get(fixture, "/cluster/resources");
    g_assert_cmpuint(fake_http_count(), ==, 5);

    answer_with_ticket("first");
    g_assert_true(fake_http_call(4)->at_most_once);
}

static void test_parameters_and_their_errors(Fixture *fixture, const void *data)
{
    const char *const parameters[] = { "a", "1", "a", "x y", NULL };
    g_autofree char *path = proxmox_path("pools", "a/b?", NULL);

    log_in(fixture);
    send_request(fixture, &(ProxmoxRequest){ "DELETE", path, .parameters = parameters });
    g_assert_cmpstr(fake_http_call(0)->url, ==,
                    "https://h:8006/api2/json/pools/a%2Fb%3F?a=1&a=x%20y");
    g_assert_null(fake_http_call(0)->body);

    fake_http_answer(0, 400, "{'data': null, 'errors': {'a': 'is not a&b=c;d+ é\\n'}}");
    const ProxmoxReply *reply = only_reply(fixture);
    g_assert_cmpint(reply->status, ==, 400);
    g_assert_cmpstr(reply->text, ==, "Phrase");
    g_assert_nonnull(json_member_string(reply->errors, "a"));
    g_assert_cmpstr(reply->error->message, ==, "Proxmox answered 400 Phrase. a: is not ***.");
}

static void test_cancelling_frees_a_place(Fixture *fixture, const void *data)
{
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    const ProxmoxRequest request = { .path = "/nodes/a/qemu", .cancellable = cancellable };

    log_in(fixture);
    for (int i = 0; i < 3; i++)
        send_request(fixture, &request);
    get(fixture, "/nodes/a/lxc");
    g_cancellable_cancel(cancellable);
    loop_advance(fixture->loop, 0);

    g_assert_cmpuint(fixture->replies->len, ==, 3);
    g_assert_cmpuint(fake_http_count(), ==, 1);
    g_assert_true(g_str_has_suffix(fake_http_call(0)->url, "/lxc"));
}

static void test_closing_fails_what_waits(Fixture *fixture, const void *data)
{
    get(fixture, "/version");
    g_clear_pointer(&fixture->api, proxmox_api_free);
    g_assert_error(only_reply(fixture)->error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void add(const char *name, void (*test)(Fixture *fixture, const void *data))
{
    g_test_add(name, Fixture, NULL, set_up, test, tear_down);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add("/ticket/shared", test_requests_share_a_login);
    add("/ticket/renewal", test_renewal_delays_nothing);
    add("/ticket/failed-renewal", test_failed_renewal_is_not_repeated);
    add("/ticket/refused", test_refusal_is_retried_once);
    add("/queue/workers", test_node_keeps_a_worker);
    add("/queue/cancel", test_cancelling_frees_a_place);
    add("/queue/close", test_closing_fails_what_waits);
    add("/parameters", test_parameters_and_their_errors);
    return g_test_run();
}
