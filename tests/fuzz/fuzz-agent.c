/* Fuzzes what a guest agent sends. The input is judged as a saved reply, and is also read as the
 * stream of bytes from the agent's socket. */
#include "guestip-autoptr.h"
#include "hypervisors/qga/framing.h"
#include "hypervisors/qga/greeting.h"
#include "judge.h"

enum {
    SYNC_ID = 7
};

/* Chooses one of several requests, so that each kind of NIC selector and message is exercised. */
static GuestipRequest *choose_request(size_t choice)
{
    static const char *const selectors[] = { "any", "all", "1", "eth0", "52:54:00:2e:06:6f" };
    GuestipRequest *request = guestip_request_new(GUESTIP_MODE_GET);

    choice %= G_N_ELEMENTS(selectors) + 1;
    if (choice < G_N_ELEMENTS(selectors)) {
        guestip_request_add_condition(request, selectors[choice], NULL);
        guestip_request_add_rule(request, GUESTIP_FAMILY_EITHER, "private", NULL);
        guestip_request_add_rule(request, GUESTIP_FAMILY_IPV6, "!*", NULL);
    }
    return request;
}

static void check_saved(const char *reply, size_t size)
{
    g_autoptr(GuestipRequest) request = choose_request(size);
    g_autofree char *outcome = judge(request, reply, size);

    if (size == 0 || (reply[0] != '{' && reply[0] != '[') ||
        !g_utf8_validate_len(reply, size, NULL))
        return;

    g_autofree char *marked = g_strdup_printf("\xef\xbb\xbf%.*s", (int)size, reply);
    gsize wide_size = 0;
    g_autofree char *wide = g_convert(marked, -1, "UTF-16LE", "UTF-8", NULL, &wide_size, NULL);
    g_autofree char *wide_outcome = judge(request, wide, wide_size);
    g_assert_cmpstr(wide_outcome, ==, outcome);
}

/* Returns, as text, the framing events of a stream that arrives in pieces of that size. */
static GString *frame(const char *stream, size_t size, size_t piece)
{
    GString *events = g_string_new(NULL);
    QgaFraming framing = { .sync_id = SYNC_ID };

    for (const char *end = stream + size; stream < end;) {
        size_t left = MIN(piece, (size_t)(end - stream));
        const QgaFramingEvent event = qga_framing_feed(&framing, &stream, &left);

        if (event != QGA_FRAMING_NEEDS_MORE)
            g_string_append_printf(events, "\n%d", event);
        if (event == QGA_FRAMING_LINE)
            g_string_append_len(events, framing.line->str, (gssize)framing.line->len);
    }
    qga_framing_clear(&framing);
    return events;
}

static void check_greeting(const char *stream, size_t size)
{
    QgaGreeting greeting = { 0 };

    qga_greeting_add(&greeting, stream, size / 2);
    qga_greeting_add(&greeting, stream + size / 2, size - size / 2);

    g_autoptr(GError) fault = qga_greeting_get_error(&greeting);
    if (fault)
        assert_printable(fault->message);
    else
        g_assert_false(qga_greeting_is_from_monitor(&greeting));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) whole = frame((const char *)data, size, size);
    g_autoptr(GString) in_pieces = frame((const char *)data, size, 1 + size % 31);

    g_assert_true(g_string_equal(whole, in_pieces));
    check_greeting((const char *)data, size);
    check_saved((const char *)data, size);
    return 0;
}
