/* Keeping secrets out of what is quoted from a server. */
#include "support.h"
#include "util/json-input.h"
#include "util/text.h"

#include <string.h>

typedef struct {
    const char *path;
    const char *text;
    const char *secrets[3];
    const char *expected;
} HidingCase;

static const HidingCase hiding_cases[] = {
    { "/secrets/none", "no such token", { NULL }, "no such token" },
    { "/secrets/empty", "no such token", { "" }, "no such token" },
    { "/secrets/one-character", "got 7, not 77", { "7" }, "got ***, not ***" },
    { "/secrets/inner-first", "got xxabcyy", { "abc", "xxabcyy" }, "got ***" },
    { "/secrets/outer-first", "got xxabcyy, abc", { "xxabcyy", "abc" }, "got ***, ***" },
    { "/secrets/overlapping", "got abcdef.", { "abcd", "cdef" }, "got ***." },
    { "/secrets/overlapping-itself", "got ababa.", { "aba" }, "got ***." },
    { "/secrets/in-a-form", "password=a%26b%20c", { "a&b c" }, "password=***" },
    { "/secrets/in-xml", "<p>a&amp;b</p>", { "a&b" }, "<p>***</p>" },
    { "/secrets/not-utf-8", "got \xff&", { "\xff&" }, "got ***" },
};

static GPtrArray *secrets_of(const char *const *texts)
{
    GPtrArray *secrets = g_ptr_array_new();

    for (; *texts; texts++)
        g_ptr_array_add(secrets, (char *)*texts);
    return secrets;
}

static void test_hiding(const void *data)
{
    const HidingCase *row = data;
    g_autoptr(GPtrArray) secrets = secrets_of(row->secrets);
    g_autofree char *hidden = text_hide_secrets(row->text, secrets);

    g_assert_cmpstr(hidden, ==, row->expected);
}

static void test_a_cut_leaves_no_part(void)
{
    g_autoptr(GPtrArray) secrets = secrets_of((const char *const[]){ "hunter\t2", NULL });
    g_autofree char *quoted = text_quote("got hunter\t2 and more", 8, secrets);

    g_assert_cmpstr(quoted, ==, "got *** ...");
}

static void test_a_syntax_error_within_a_secret(void)
{
    static const char reply[] = "{\"data\": 7c1f2f6e}";
    g_autoptr(GPtrArray) secrets = secrets_of((const char *const[]){ "7c1f2f6e", NULL });
    g_autoptr(GError) error = NULL;

    g_assert_null(
        json_read_with(reply, strlen(reply), &(JsonOptions){ .secrets = secrets }, &error));
    assert_contains(error->message, "line 1");
    g_assert_null(strstr(error->message, "2f6e"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_CASES(hiding_cases, test_hiding);
    g_test_add_func("/secrets/cut", test_a_cut_leaves_no_part);
    g_test_add_func("/secrets/syntax-error", test_a_syntax_error_within_a_secret);
    return g_test_run();
}
