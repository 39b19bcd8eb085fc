/* What each option does to the invocation, and the checks of its value. */
#include "cli/option-apply.h"

static bool parse_number(Invocation *invocation, const char *text, guint64 max, guint64 *number)
{
    if (g_ascii_string_to_unsigned(text, 10, 1, max, number, NULL))
        return true;
    return invocation_refuse(invocation, "'%s' is not a number from 1 to %" G_GUINT64_FORMAT, text,
                             max);
}

static bool apply_port(Invocation *invocation, const char *value)
{
    guint64 port = 0;
    if (!parse_number(invocation, value, G_MAXUINT16, &port))
        return false;
    guestip_request_set_port(invocation->request, (uint16_t)port);
    return true;
}

static bool apply_count(Invocation *invocation, const char *value)
{
    guint64 count = 0;
    if (!parse_number(invocation, value, G_MAXINT32, &count))
        return false;
    guestip_request_set_count(invocation->request, count);
    return true;
}

static bool apply_settle(Invocation *invocation, const char *value, GuestipError **error)
{
    uint64_t milliseconds = 0;
    if (!guestip_parse_time(value, &milliseconds, error))
        return false;
    guestip_request_set_settle(invocation->request, milliseconds);
    return true;
}

static bool apply_timeout(Invocation *invocation, const char *value, GuestipError **error)
{
    if (!guestip_parse_time(value, &invocation->timeout_ms, error))
        return false;
    guestip_request_set_timeout(invocation->request, invocation->timeout_ms);
    return true;
}

static bool apply_format(Invocation *invocation, const char *value)
{
    invocation->format = format_find(value);
    if (invocation->format)
        return true;
    return invocation_refuse(
        invocation, "'%s' is not plain, json, hosts, known-hosts, ssh-config or ansible", value);
}

/* An empty value is most likely an unset shell variable, so it does not mean "the default". */
static bool store_text(Invocation *invocation, const char *value, const char **place)
{
    if (!*value)
        return invocation_refuse(invocation, "the value is empty");
    *place = value;
    return true;
}

/* If the library refuses the value, this sets *error. If we refuse it ourselves, this sets
 * invocation->error. */
static bool apply(OptionId id, const char *value, Invocation *invocation, GuestipError **error)
{
    GuestipRequest *request = invocation->request;

    switch (id) {
    case OPTION_NIC:
        return guestip_request_add_condition(request, value, error);
    case OPTION_IPV4:
        return guestip_request_add_rule(request, GUESTIP_FAMILY_IPV4, value, error);
    case OPTION_IPV6:
        return guestip_request_add_rule(request, GUESTIP_FAMILY_IPV6, value, error);
    case OPTION_IP:
        return guestip_request_add_rule(request, GUESTIP_FAMILY_EITHER, value, error);
    case OPTION_SHORT_IPV4:
        return guestip_request_add_rule(request, GUESTIP_FAMILY_IPV4, "!link", error);
    case OPTION_SHORT_IPV6:
        return guestip_request_add_rule(request, GUESTIP_FAMILY_IPV6, "!link", error);
    case OPTION_IGNORE:
        return guestip_request_add_ignored(request, value, error);
    case OPTION_MAC:
        return guestip_request_add_mac(request, value, error);
    case OPTION_TAG:
        invocation->has_tags = true;
        return guestip_request_add_tag(request, value, error);
    case OPTION_SOURCE:
        return guestip_request_add_sources(request, value, error);
    case OPTION_SETTLE:
        return apply_settle(invocation, value, error);
    case OPTION_TIMEOUT:
        return apply_timeout(invocation, value, error);
    case OPTION_PORT:
        return apply_port(invocation, value);
    case OPTION_COUNT:
        return apply_count(invocation, value);
    case OPTION_FORMAT:
        return apply_format(invocation, value);
    case OPTION_CONNECT:
        return store_text(invocation, value, &invocation->uri);
    case OPTION_CA_FILE:
        return store_text(invocation, value, &invocation->ca_file);
    case OPTION_FINGERPRINT:
        return store_text(invocation, value, &invocation->fingerprint);
    case OPTION_ROUTABLE:
        guestip_request_set_routable(request, true);
        break;
    case OPTION_SSH:
        guestip_request_set_ssh(request, true);
        break;
    case OPTION_CLOUD_INIT:
        guestip_request_set_cloud_init(request, true);
        break;
    case OPTION_AWAIT_START:
        guestip_request_set_await_start(request, true);
        break;
    case OPTION_NEW_BOOT:
        guestip_request_set_new_boot(request, true);
        break;
    case OPTION_INSECURE:
        invocation->insecure = true;
        break;
    case OPTION_UNDO:
        invocation->use.undo = true;
        break;
    case OPTION_CHECK:
        invocation->use.check = true;
        break;
    case OPTION_INIT:
        invocation->use.init = true;
        break;
    case OPTION_CHDIR:
        invocation->use.folder = value;
        break;
    case OPTION_QUIET:
        invocation->quiet = true;
        break;
    case OPTION_VERBOSE:
        invocation->verbose = true;
        guestip_request_set_trace(request, true);
        break;
    case OPTION_HELP:
    case OPTION_VERSION:
        break; /* the parser handles these, and then applies no option */
    }
    return true;
}

bool option_apply(const Option *option, const char *value, Invocation *invocation)
{
    g_autofree char *name = option_spelling(option);
    if (!(option->commands & invocation->command->id))
        return invocation_refuse(invocation, "'%s' does not apply to %s", name,
                                 invocation->command->name);

    g_autoptr(GuestipError) error = NULL;
    if (apply(option->id, value, invocation, &error))
        return true;
    return invocation_refuse(invocation, "%s: %s", name,
                             error ? guestip_error_get_message(error) : invocation->error);
}
