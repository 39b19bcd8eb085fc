/* Reading what comes from outside: times, text and saved replies. */
#include "core/agent-reply.h"
#include "support.h"
#include "util/duration.h"
#include "util/reason.h"
#include "util/text.h"

#include <string.h>

typedef struct {
    const char *path;
    const char *text;
    int64_t milliseconds; /* negative if it is refused */
    const char *written;
} TimeCase;

static const TimeCase time_cases[] = {
    { "/time/seconds", "90", 90000, "1m30s" },
    { "/time/fraction", "1.5", 1500, "1.5s" },
    { "/time/milliseconds", "500ms", 500, "500ms" },
    { "/time/minutes", "1.5m", 90000, "1m30s" },
    { "/time/compound", "1h2m30s", 3750000, "1h2m30s" },
    { "/time/none", "0", 0, "0ms" },
    { "/time/tiny-is-not-none", "0.1ms", 1, "1ms" },
    { "/time/empty", "", -1, NULL },
    { "/time/negative", "-1", -1, NULL },
    { "/time/exponent", "1e3", -1, NULL },
    { "/time/unit-left-out", "2m30", -1, NULL },
    { "/time/two-points", "1.2.3s", -1, NULL },
    { "/time/only-a-point", ".", -1, NULL },
    { "/time/endless", "99999999999999999999h", -1, NULL },
};

static void test_time(const void *data)
{
    const TimeCase *row = data;
    g_autoptr(GError) error = NULL;
    uint64_t milliseconds = 0;

    if (!duration_parse(row->text, &milliseconds, &error)) {
        g_assert_cmpint(row->milliseconds, <, 0);
        assert_contains(error->message, row->text);
        return;
    }
    g_autoptr(GString) written = g_string_new(NULL);
    duration_append(written, milliseconds);
    g_assert_cmpint(milliseconds, ==, row->milliseconds);
    g_assert_cmpstr(written->str, ==, row->written);
}

static void test_printable(void)
{
    g_autofree char *text = text_printable("r\xc3\xa9seau\x1b[2J\n\xc2\x9b\xe2\x80\xae\xff");
    g_assert_cmpstr(text, ==, "r\xc3\xa9seau\\x1b[2J\\x0a\\u009b\\u202e\\xff");
}

static void test_any_bytes_become_printable(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 2000; round++) {
        char bytes[12] = "";
        for (size_t i = 0; i + 1 < sizeof bytes; i++)
            bytes[i] = (char)g_rand_int_range(random, 1, 256);

        g_autofree char *once = text_printable(bytes);
        g_autofree char *twice = text_printable(once);
        g_assert_true(g_utf8_validate(once, -1, NULL));
        g_assert_cmpstr(once, ==, twice);
        for (const char *cursor = once; *cursor; cursor = g_utf8_next_char(cursor))
            g_assert_false(g_unichar_iscntrl(g_utf8_get_char(cursor)));
    }
}

typedef struct {
    const char *path;
    const char *reply;
    const char *message;
} BadReplyCase;

static const BadReplyCase bad_reply_cases[] = {
    { "/reply/blank", " \r\n", "is empty" },
    { "/reply/cut-off", "[\r\n{\"name\": \"e", "cut off at line 2, column 12" },
    { "/reply/html", "<html>", "line 1, column 1, before \"<html>\"" },
    { "/reply/two-replies", "[]\n[]", "line 2, column 1" },
    { "/reply/agent-error", "{\"error\": {\"desc\": \"no\"}}", "is an error: \"no\"" },
    { "/reply/proxmox-error", "{\"data\": null, \"message\": \"off\"}", "is an error: \"off\"" },
    { "/reply/other-command", "{\"return\": {}}", "not a list of interfaces" },
    { "/reply/list-of-numbers", "[{}, 5]", "Entry 2" },
    { "/reply/half-a-utf16-unit", "\xff\xfe[", "UTF-16" },
    { "/reply/first-utf16-surrogate-alone", "\xff\xfe\x3d\xd8\x3d\x30", "at byte 2" },
    { "/reply/second-utf16-surrogate-alone", "\xfe\xff\x30\x3d\xde\x01", "at byte 4" },
    { "/reply/utf16-surrogate-pair", "\xfe\xff\xd8\x3d\xde\x01", "\xf0\x9f\x98\x81" },
};

static void test_bad_reply(const void *data)
{
    const BadReplyCase *row = data;
    g_autoptr(GError) error = NULL;

    g_assert_null(agent_reply_read_saved(row->reply, strlen(row->reply), &error));
    g_assert_error(error, REASON_ERROR, REASON_BAD_REPLY);
    assert_contains(error->message, row->message);
}

static bool reads_nested(int depth, const char *innermost)
{
    g_autofree char *opening = g_strnfill(depth, '[');
    g_autofree char *closing = g_strnfill(depth, ']');
    g_autofree char *text = g_strconcat(opening, innermost, closing, NULL);
    g_autoptr(json_object) value = json_read(text, strlen(text), NULL);
    return value != NULL;
}

static void test_depth_limit(void)
{
    g_assert_true(reads_nested(64, ""));
    g_assert_true(reads_nested(64, "1"));
    g_assert_false(reads_nested(65, ""));
    g_assert_false(reads_nested(65, "1"));
}

static void test_numbers_in_any_spelling(void)
{
    static const char text[] = "{\"a\": 24.0, \"b\": \"24\", \"c\": 24.5}";
    g_autoptr(json_object) object = json_read(text, strlen(text), NULL);

    g_assert_cmpint(json_member_int(object, "a", -1), ==, 24);
    g_assert_cmpint(json_member_int(object, "b", -1), ==, 24);
    g_assert_cmpint(json_member_int(object, "c", -1), ==, -1);
}

static void test_damaged_replies_are_read_or_refused(void)
{
    static const char reply[] = "{\"return\": [{\"name\": \"eth0\", \"hardware-address\": \"" MAC_A
                                "\", \"ip-addresses\": [{\"ip-address\": \"10.0.0.5\", "
                                "\"prefix\": 24}]}]}";
    g_autoptr(GRand) random = g_rand_new_with_seed(2);

    for (int round = 0; round < 5000; round++) {
        g_autofree char *damaged = g_strdup(reply);
        damaged[g_rand_int_range(random, 0, sizeof reply - 1)] = (char)g_rand_int(random);

        g_autoptr(GError) error = NULL;
        g_autoptr(Observation) seen = agent_reply_read_saved(damaged, sizeof reply - 1, &error);
        g_assert_true(seen ? !error : error_is(error, REASON_BAD_REPLY));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_CASES(time_cases, test_time);
    ADD_CASES(bad_reply_cases, test_bad_reply);
    g_test_add_func("/text/printable", test_printable);
    g_test_add_func("/text/any-bytes", test_any_bytes_become_printable);
    g_test_add_func("/reply/depth-limit", test_depth_limit);
    g_test_add_func("/reply/numbers", test_numbers_in_any_spelling);
    g_test_add_func("/reply/damaged", test_damaged_replies_are_read_or_refused);
    return g_test_run();
}
