/* How the HTTP client reads URIs and headers, and describes a response that is not an API's. */
#include "http/http.h"
#include "util/reason.h"

#include <string.h>

typedef struct {
    const char *name;
    const char *uri;
    const char *url;     /* NULL if it is refused */
    const char *problem; /* part of the message */
} UrlCase;

static const UrlCase url_cases[] = {
    { "/url/default-port", "x://pve.lan", .url = "https://pve.lan:8006" },
    { "/url/port-and-prefix", "x://pve:443/a/b//", .url = "https://pve:443/a/b" },
    { "/url/ipv6", "x://[fd00::1]:1/", .url = "https://[fd00::1]:1" },
    { "/url/escapes-stay", "x://h/a%2Fb c", .url = "https://h:8006/a%2Fb%20c" },
    { "/url/no-host", "x:///path", .problem = "no host" },
    { "/url/bad-port", "x://h:eighty", .problem = "malformed" },
    { "/url/huge-port", "x://h:65536", .problem = "malformed" },
    { "/url/port-zero", "x://h:0", .problem = "port is 0" },
    { "/url/space-in-host", "x://a b", .problem = "character" },
    { "/url/encoded-slash-in-host", "x://a%2Fb", .problem = "character" },
    { "/url/password", "x://root:hunter2@h", .problem = "environment" },
    { "/url/query", "x://h/?token=hunter2", .problem = "nothing may follow" },
};

static void test_url(const void *data)
{
    const UrlCase *row = data;
    g_autoptr(GError) error = NULL;
    g_autofree char *url = http_base_url(row->uri, 8006, &error);

    g_assert_cmpstr(url, ==, row->url);
    if (row->problem) {
        g_assert_error(error, REASON_ERROR, REASON_UNREACHABLE);
        g_assert_nonnull(strstr(error->message, row->problem));
        g_assert_null(strstr(error->message, "hunter2"));
    }
}

static void test_header_validity(void)
{
    g_assert_true(http_header_is_valid("CF-Access-Client-Id", "a b\tc=;"));
    g_assert_false(http_header_is_valid("", "a"));
    g_assert_false(http_header_is_valid("A B", "a"));
    g_assert_false(http_header_is_valid("A:", "a"));
    g_assert_false(http_header_is_valid("A", "a\r\nB: b"));
}

static void test_repeated_headers(void)
{
    g_autoptr(GPtrArray) headers = g_ptr_array_new();
    g_ptr_array_add(headers, "Set-Cookie2: no");
    g_ptr_array_add(headers, "set-cookie:a");
    g_ptr_array_add(headers, "SET-COOKIE: \tb");
    const HttpResponse response = { .headers = headers };
    unsigned position = 0;

    g_assert_cmpstr(http_response_header(&response, "Set-Cookie", &position), ==, "a");
    g_assert_cmpstr(http_response_header(&response, "Set-Cookie", &position), ==, "b");
    g_assert_null(http_response_header(&response, "Set-Cookie", &position));
}

typedef struct {
    const char *name;
    int status;
    char *header;
    const char *body;
    const char *described; /* part of the sentence; NULL for an API's reply */
} StrayCase;

static const StrayCase stray_cases[] = {
    { "/stray/json", 200, "Content-Type: application/json", "{}", NULL },
    { "/stray/xml", 500, "Content-Type: text/xml", "<?xml version='1.0'?>", NULL },
    { "/stray/empty", 502, "Content-Type: text/html", "", NULL },
    { "/stray/by-type", 200, "Content-Type: TEXT/HTML", "Hello", "HTML page (status 200)" },
    { "/stray/by-content", 502, "A: b", "\n<HTML><title> Bad\033 </title>", "502, \"Bad\\x1b\"" },
    { "/stray/redirect", 302, "Location: https://sso/?key=1", "", "to \"https://sso/\"," },
};

static void test_stray(const void *data)
{
    const StrayCase *row = data;
    g_autoptr(GPtrArray) headers = g_ptr_array_new();
    g_autoptr(GString) body = g_string_new(row->body);
    g_ptr_array_add(headers, row->header);

    const HttpResponse response = { .status = row->status, .headers = headers, .body = body };
    g_autofree char *sentence = http_response_describe_non_api(&response, NULL);
    if (row->described)
        g_assert_nonnull(strstr(sentence, row->described));
    else
        g_assert_null(sentence);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(url_cases); i++)
        g_test_add_data_func(url_cases[i].name, &url_cases[i], test_url);
    for (size_t i = 0; i < G_N_ELEMENTS(stray_cases); i++)
        g_test_add_data_func(stray_cases[i].name, &stray_cases[i], test_stray);
    g_test_add_func("/header/validity", test_header_validity);
    g_test_add_func("/header/repeated", test_repeated_headers);
    return g_test_run();
}
