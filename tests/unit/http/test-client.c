/* The tests of the HTTP client that need no server. The others are in tests/e2e/proxmox. */
#include "http/trust.h"
#include "util/reason.h"

#include <glib-unix.h>
#include <netdb.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    Loop *loop;
    HttpClient *client;
    GError *error;
    unsigned n_ended;
} Fixture;

static GMainContext *context_to_wake;
static int resolver_entered;

/* libcurl calls this in place of the C library's, so no test asks a name server. */
__attribute__((visibility("default"))) int getaddrinfo(const char *name, const char *service,
                                                       const struct addrinfo *req,
                                                       struct addrinfo **pai)
{
    if (g_str_equal(name, "slow.invalid")) {
        g_atomic_int_set(&resolver_entered, true);
        g_main_context_wakeup(context_to_wake);
        for (;;)
            pause();
    }
    return EAI_NONAME;
}

static void on_done(const HttpResponse *response, const GError *error, void *data)
{
    Fixture *fixture = data;

    g_assert_null(response);
    fixture->error = g_error_copy(error);
    fixture->n_ended++;
}

static void set_up(Fixture *fixture, const void *data)
{
    fixture->loop = loop_new(NULL);
    fixture->client = http_client_new(fixture->loop, &(HttpTrust){ 0 });
}

static void tear_down(Fixture *fixture, const void *data)
{
    g_clear_pointer(&fixture->client, http_client_free);
    g_clear_error(&fixture->error);
    loop_free(fixture->loop);
}

static const GError *failure_of(Fixture *fixture, const HttpRequest *request)
{
    http_send(fixture->client, request, on_done, fixture);
    g_assert_cmpuint(fixture->n_ended, ==, 0);
    while (fixture->n_ended == 0)
        g_main_context_iteration(loop_context(fixture->loop), true);
    return fixture->error;
}

static void test_unknown_name(Fixture *fixture, const void *data)
{
    const GError *error = failure_of(fixture, &(HttpRequest){ .url = "https://a.invalid:1/x" });

    g_assert_error(error, REASON_ERROR, REASON_UNREACHABLE);
    g_assert_nonnull(strstr(error->message, "Cannot connect to a.invalid:1: Could not resolve"));
}

static void test_refused(Fixture *fixture, const void *request)
{
    const GError *error = failure_of(fixture, request);
    g_assert_error(error, USAGE_ERROR, 0);
}

static void test_cancelled_call_is_silent(Fixture *fixture, const void *data)
{
    const HttpRequest request = { .url = "https://a.invalid/" };

    http_cancel(http_send(fixture->client, &request, on_done, fixture));
    http_cancel(http_send(fixture->client, &(HttpRequest){ .url = "ftp://a" }, on_done, fixture));
    failure_of(fixture, &request);
    g_assert_cmpuint(fixture->n_ended, ==, 1);
}

static void test_free_leaves_resolver(Fixture *fixture, const void *data)
{
    context_to_wake = loop_context(fixture->loop);
    http_send(fixture->client, &(HttpRequest){ .url = "https://slow.invalid/" }, on_done, fixture);
    while (!g_atomic_int_get(&resolver_entered))
        g_main_context_iteration(context_to_wake, true);

    /* If this waited for the look-up, it would never return. */
    g_clear_pointer(&fixture->client, http_client_free);
    g_assert_cmpuint(fixture->n_ended, ==, 0);
}

static void test_sigpipe_is_harmless(Fixture *fixture, const void *data)
{
    sigset_t blocked;

    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    g_assert_true(sigismember(&blocked, SIGPIPE));
}

static void test_overruled_ca_file_is_not_read(Fixture *fixture, const void *settings)
{
    Trust *trust = trust_new(fixture->loop, settings, NULL, NULL);

    g_assert_false(trust_is_pending(trust));
    g_assert_true(trust_check(trust, NULL));
    trust_free(trust);
}

static void test_stalled_ca_file_is_named(void)
{
    int ends[2];
    g_assert_true(g_unix_open_pipe(ends, FD_CLOEXEC, NULL));
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", ends[0]);
    Fixture fixture = { .loop = loop_new_with_fake_clock() };

    fixture.client = http_client_new(fixture.loop, &(HttpTrust){ .ca_file = path });
    http_send(fixture.client, &(HttpRequest){ .url = "https://a.invalid/" }, on_done, &fixture);
    loop_advance(fixture.loop, SECONDS(7));
    g_assert_no_error(fixture.error);
    loop_advance(fixture.loop, SECONDS(1));
    g_assert_error(fixture.error, PASSING_ERROR, REASON_UNREACHABLE);
    g_assert_nonnull(strstr(fixture.error->message, path));

    tear_down(&fixture, NULL);
    close(ends[0]);
    close(ends[1]);
}

static void expect_ca_file_problem(Fixture *fixture, const char *problem)
{
    http_send(fixture->client, &(HttpRequest){ .url = "https://a.invalid/" }, on_done, fixture);
    while (!fixture->error)
        g_main_context_iteration(loop_context(fixture->loop), true);
    g_assert_error(fixture->error, REASON_ERROR, REASON_UNTRUSTED);
    g_assert_nonnull(strstr(fixture->error->message, problem));
    g_clear_error(&fixture->error);
}

static void test_unusable_ca_file_is_read_again(void)
{
    g_autofree char *path = NULL;
    Fixture fixture = { .loop = loop_new(NULL) };

    close(g_file_open_tmp(NULL, &path, NULL));
    fixture.client = http_client_new(fixture.loop, &(HttpTrust){ .ca_file = path });
    expect_ca_file_problem(&fixture, "holds no certificate");
    g_assert_true(g_file_set_contents(path, "-----BEGIN CERTIFICATE-----\n", -1, NULL));
    expect_ca_file_problem(&fixture, "cut off");

    tear_down(&fixture, NULL);
    unlink(path);
}

int main(int argc, char **argv)
{
    static const char *const split_header[] = { "A: b\r\nC: d", NULL };
    static const HttpUpload folder = { .file_field = "f", .file_name = "f", .path = "/" };
    static const HttpRequest plain = { .url = "http://a.invalid/" };
    static const HttpRequest bad_header = { .url = "https://a.invalid/", .headers = split_header };
    static const HttpRequest bad_upload = { .url = "https://a.invalid/", .upload = &folder };
    static const HttpTrust pinned = { .ca_file = "/dev/null/absent", .fingerprint = "ab" };
    static const HttpTrust insecure = { .ca_file = "/dev/null/absent", .insecure = true };

    g_test_init(&argc, &argv, NULL);
    g_setenv("no_proxy", "*", true);

    g_test_add("/refused/plain-http", Fixture, &plain, set_up, test_refused, tear_down);
    g_test_add("/refused/split-header", Fixture, &bad_header, set_up, test_refused, tear_down);
    g_test_add("/refused/folder", Fixture, &bad_upload, set_up, test_refused, tear_down);
    g_test_add("/unknown-name", Fixture, NULL, set_up, test_unknown_name, tear_down);
    g_test_add("/cancel", Fixture, NULL, set_up, test_cancelled_call_is_silent, tear_down);
    g_test_add("/sigpipe", Fixture, NULL, set_up, test_sigpipe_is_harmless, tear_down);
    g_test_add("/free-while-resolving", Fixture, NULL, set_up, test_free_leaves_resolver,
               tear_down);
    g_test_add("/ca-file/pinned", Fixture, &pinned, set_up, test_overruled_ca_file_is_not_read,
               tear_down);
    g_test_add("/ca-file/insecure", Fixture, &insecure, set_up, test_overruled_ca_file_is_not_read,
               tear_down);
    g_test_add_func("/ca-file/stalled", test_stalled_ca_file_is_named);
    g_test_add_func("/ca-file/read-again", test_unusable_ca_file_is_read_again);
    return g_test_run();
}
