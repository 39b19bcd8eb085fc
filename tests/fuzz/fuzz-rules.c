/* Fuzzes the parsers of rules, selectors, times and other options. Each line of the input is a
 * character that chooses the option, and then its value. The request then judges a fixed guest. */
#include "core/rule.h"
#include "guestip-autoptr.h"
#include "judge.h"
#include "util/duration.h"

static const char guest[] =
    "[{\"name\":\"eth0\",\"hardware-address\":\"52:54:00:2e:06:6f\",\"ip-addresses\":["
    "{\"ip-address\":\"10.0.0.5\"},{\"ip-address\":\"192.168.1.24\"},{\"ip-address\":\"fd00::1\"},"
    "{\"ip-address\":\"fe80::1\"},{\"ip-address\":\"169.254.0.9\"},{\"ip-address\":\"::1\"}]},"
    "{\"name\":\"docker0\",\"hardware-address\":\"02:42:00:00:00:01\",\"ip-addresses\":["
    "{\"ip-address\":\"172.17.0.1\"}]}]";

static const char *const samples[] = { "10.0.0.5", "192.168.1.24", "169.254.0.9", "8.8.8.8",
                                       "fd00::1",  "fe80::1",      "2001:db8::1" };

/* Returns the rule with its blocks in reverse order and in upper case. */
static char *respell(const char *text)
{
    g_autofree char *upper = g_ascii_strup(text, -1);
    g_auto(GStrv) blocks = g_strsplit(upper, ",", -1);
    GString *backwards = g_string_new(NULL);

    for (guint i = g_strv_length(blocks); i > 0; i--)
        g_string_append_printf(backwards, " %s%s", blocks[i - 1], i > 1 ? "," : "");
    return g_string_free(backwards, false);
}

static void check_order_and_case_do_not_matter(Family family, const char *text)
{
    g_autoptr(Rule) rule = rule_parse(family, text, NULL, NULL);
    if (!rule || !g_str_is_ascii(text))
        return;

    g_autofree char *other_text = respell(text);
    g_autoptr(Rule) other = rule_parse(family, other_text, NULL, NULL);
    g_assert_nonnull(other);
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        Address address;
        address_parse(samples[i], &address);
        g_assert_true(rule_accepts(rule, &address) == rule_accepts(other, &address));
    }
}

static bool add_rule(GuestipRequest *request, Family family, const char *text, GuestipError **error)
{
    check_order_and_case_do_not_matter(family, text);
    return guestip_request_add_rule(request, (GuestipFamily)family, text, error);
}

/* A time that is written and parsed again must be the same, to within a tenth of a second. */
static bool check_time(const char *text, GuestipError **error)
{
    g_autoptr(GString) written = g_string_new(NULL);
    uint64_t time = 0;
    uint64_t again = 0;

    if (!guestip_parse_time(text, &time, error))
        return false;
    duration_append(written, time);
    g_assert_true(guestip_parse_time(written->str, &again, NULL));
    g_assert_cmpuint(time - again, <, 100);
    return true;
}

static bool apply(GuestipRequest *request, const char *line, GuestipError **error)
{
    switch (line[0]) {
    case '4':
        return add_rule(request, FAMILY_IPV4, line + 1, error);
    case '6':
        return add_rule(request, FAMILY_IPV6, line + 1, error);
    case 'e':
        return add_rule(request, FAMILY_EITHER, line + 1, error);
    case 'n':
        return guestip_request_add_condition(request, line + 1, error);
    case 'i':
        return guestip_request_add_ignored(request, line + 1, error);
    case 'm':
        return guestip_request_add_mac(request, line + 1, error);
    case 's':
        return guestip_request_add_sources(request, line + 1, error);
    case 't':
        return check_time(line + 1, error);
    default:
        return true;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(GStrv) lines = split_input(data, size, "\n");
    g_autoptr(GuestipRequest) request = guestip_request_new(GUESTIP_MODE_GET);
    GuestipError *error = NULL;

    for (char **line = lines; *line; line++)
        assert_explained(apply(request, *line, &error), &error);
    g_free(judge(request, guest, strlen(guest)));
    return 0;
}
