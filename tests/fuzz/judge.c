/* Judging an agent's reply through the public API. */
#include "judge.h"

#include "guestip-autoptr.h"

static void check_interface(const GuestipInterface *interface)
{
    const char *name = guestip_interface_get_name(interface);

    g_assert_true(!name || g_utf8_validate(name, -1, NULL));
    for (size_t i = 0; i < guestip_interface_get_n_addresses(interface); i++) {
        const GuestipAddress *address = guestip_interface_get_address(interface, i);
        g_assert_true(guestip_address_get_interface(address) == interface);
    }
}

static char *check_matches(const GuestipResult *result)
{
    GString *list = g_string_new(NULL);

    g_assert_cmpuint(guestip_result_get_n_matches(result), >, 0);
    for (size_t i = 0; i < guestip_result_get_n_matches(result); i++) {
        const char *text = guestip_address_get_text(guestip_result_get_match(result, i));
        Address address;

        g_assert_true(address_parse(text, &address));
        g_assert_cmpstr(address_text(&address).text, ==, text);
        g_assert_null(address_unusable_kind(&address));
        g_string_append_printf(list, "%s%s", i ? " " : "", text);
    }
    g_assert_nonnull(strstr(list->str, guestip_result_get_address(result)));
    return g_string_free(list, false);
}

char *judge(const GuestipRequest *request, const void *reply, size_t size)
{
    g_autoptr(GuestipResult) result = guestip_check(request, "web", reply, size, NULL);

    for (size_t i = 0; i < guestip_result_get_n_warnings(result); i++)
        assert_printable(guestip_result_get_warning(result, i));
    for (size_t i = 0; i < guestip_result_get_n_interfaces(result); i++)
        check_interface(guestip_result_get_interface(result, i));
    if (guestip_result_get_status(result) == GUESTIP_STATUS_READY)
        return check_matches(result);

    g_assert_null(guestip_result_get_address(result));
    g_assert_cmpuint(guestip_result_get_n_matches(result), ==, 0);
    assert_printable_lines(guestip_result_get_message(result));
    g_assert_nonnull(strstr(guestip_result_get_message(result), guestip_result_get_reason(result)));
    return g_strdup(guestip_result_get_reason(result));
}
