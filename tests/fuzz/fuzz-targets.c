/* Fuzzes the parsing of targets and URIs, and the matching of name patterns. The first line of the
 * input is a target, and each further line is a VM's name. */
#include "engine/request.h"
#include "engine/uri-scheme.h"
#include "fuzz.h"
#include "guestip-autoptr.h"
#include "hypervisors/backend.h"
#include "util/pattern.h"

/* A target's URI and VM, joined again, must give the text that was parsed. */
static void check_parts(const Target *target, const char *text)
{
    const char *hash = target->uri && target->vm ? "#" : "";
    g_autofree char *joined =
        g_strconcat(target->uri ? target->uri : "", hash, target->vm ? target->vm : "", NULL);

    g_assert_cmpstr(joined, ==, text);
    g_assert_true(target->vm ? *target->vm != '\0' : uri_is_socket(target->uri));
}

/* URIs are shown in messages, so none may pass in which GLib's parser finds a password. */
static void check_no_password(const char *uri)
{
    g_autofree char *password = NULL;

    g_uri_split_with_user(uri, G_URI_FLAGS_HAS_PASSWORD, NULL, NULL, &password, NULL, NULL, NULL,
                          NULL, NULL, NULL, NULL);
    g_assert_null(password);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(GStrv) lines = split_input(data, size, "\n");
    g_autoptr(GuestipRequest) request = guestip_request_new(GUESTIP_MODE_GET);
    GuestipError *error = NULL;

    if (!lines[0])
        return 0;

    const bool added = guestip_request_add_target(request, lines[0], &error);
    assert_explained(added, &error);
    g_assert_cmpuint(request->targets->len, ==, added);
    if (!added)
        return 0;

    const Target *target = request->targets->pdata[0];
    check_parts(target, lines[0]);
    if (target->uri)
        check_no_password(target->uri);
    for (char **name = lines + 1; target->vm && *name; name++) {
        if (pattern_matches(target->vm, *name) && !strpbrk(target->vm, "*?[\\"))
            g_assert_cmpstr(target->vm, ==, *name);
    }
    return 0;
}
