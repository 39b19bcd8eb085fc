/* The options, and what each does to an invocation. */
#include "cli/options.h"

#define ENTERING (COMMAND_SSH | COMMAND_CONNECT)
#define WAITING (COMMAND_WAIT | COMMAND_WATCH | ENTERING)
#define CONNECTED (WAITING | COMMAND_GET | COMMAND_LIST)
#define JUDGING (CONNECTED | COMMAND_CHECK)
#define EVERY_COMMAND (~0U)

const Option options[] = {
    { OPTION_NIC, 0, "nic", "SELECTOR", JUDGING,
      .help = "start a condition on: any, all, an index, MAC or name", .section = "Which address" },
    { OPTION_IPV4, 0, "ipv4", "RULE", JUDGING,
      .help = "ask for an IPv4 address, such as 'private,!10.0.0.1'" },
    { OPTION_IPV6, 0, "ipv6", "RULE", JUDGING,
      .help = "ask for an IPv6 address, such as '!link,!private'" },
    { OPTION_IP, 0, "ip", "RULE", JUDGING, .help = "ask for an address of either family" },
    { OPTION_USUAL_IPV4, '4', NULL, NULL, JUDGING, .help = "short for --ipv4 '!link'" },
    { OPTION_USUAL_IPV6, '6', NULL, NULL, JUDGING, .help = "short for --ipv6 '!link'" },
    { OPTION_IGNORE, 0, "ignore", "BLOCKS", JUDGING,
      .help = "never use these addresses or networks" },
    { OPTION_MAC, 0, "mac", "MAC", JUDGING, .help = "list a NIC, where no hypervisor does" },
    { OPTION_ROUTABLE, 0, "routable", NULL, JUDGING,
      .help = "only addresses whose NIC has a default gateway" },

    { OPTION_SETTLE, 0, "settle", "TIME", WAITING,
      .help = "the addresses have stayed the same for TIME", .section = "When a VM is ready" },
    { OPTION_PORT, 0, "port", "N", CONNECTED, .help = "the main address accepts TCP on port N" },
    { OPTION_SSH, 0, "ssh", NULL, CONNECTED, .help = "an SSH server greets on that port, or 22" },
    { OPTION_CLOUD_INIT, 0, "cloud-init", NULL, JUDGING,
      .help = "cloud-init has finished in this boot" },
    { OPTION_AWAIT_START, 0, "await-start", NULL, WAITING,
      .help = "wait for a VM that is missing or off" },
    { OPTION_NEW_BOOT, 0, "new-boot", NULL, WAITING,
      .help = "a guest that answers now must reboot first" },
    { OPTION_COUNT, 0, "count", "N", COMMAND_WAIT | COMMAND_WATCH | COMMAND_GET,
      .help = "the targets must come to at least N VMs" },
    { OPTION_TIMEOUT, 't', "timeout", "TIME", JUDGING,
      .help = "give up after TIME, such as 90s or 2m30s; 0 is never" },

    { OPTION_CONNECT, 'c', "connect", "URI", CONNECTED,
      .help = "a libvirt, proxmox:// or vsphere:// URI", .section = "Where to look" },
    { OPTION_TAG, 0, "tag", "TAG", CONNECTED, .help = "only VMs with this Proxmox tag" },
    { OPTION_SOURCE, 0, "source", "SOURCES", CONNECTED,
      .help = "use only these of: agent, lease, neighbour, wire" },
    { OPTION_CA_FILE, 0, "ca-file", "FILE", CONNECTED,
      .help = "trust this CA in place of the system's" },
    { OPTION_FINGERPRINT, 0, "fingerprint", "SHA256", CONNECTED,
      .help = "trust only the certificate with this fingerprint" },
    { OPTION_INSECURE, 0, "insecure", NULL, CONNECTED, .help = "trust any certificate" },

    { OPTION_FORMAT, 0, "format", "FORMAT", JUDGING & ~ENTERING,
      .help = "plain, json, hosts, known-hosts, ssh-config, ansible", .section = "Output" },
    { OPTION_QUIET, 'q', "quiet", NULL, JUDGING, .help = "show no progress" },
    { OPTION_VERBOSE, 'v', "verbose", NULL, JUDGING,
      .help = "show each observation and decision, with its time" },

    { OPTION_UNDO, 0, "undo", NULL, COMMAND_TERRAFORM,
      .help = "put back what 'terraform use' changed", .section = "Terraform" },
    { OPTION_CHECK, 0, "check", NULL, COMMAND_TERRAFORM,
      .help = "change nothing, and fail unless guestip is in place" },
    { OPTION_INIT, 0, "init", NULL, COMMAND_TERRAFORM,
      .help = "run 'init' without asking, if it is needed" },
    { OPTION_CHDIR, 0, "chdir", "FOLDER", COMMAND_TERRAFORM,
      .help = "work on the project in FOLDER" },

    { OPTION_HELP, 'h', "help", NULL, EVERY_COMMAND, .help = "show the help", .section = "About" },
    { OPTION_VERSION, 0, "version", NULL, EVERY_COMMAND, .help = "show the version" },
    { 0 },
};

const Option *option_find_letter(char letter)
{
    for (const Option *option = options; letter && option->help; option++) {
        if (option->letter == letter)
            return option;
    }
    return NULL;
}

char *option_spelling(const Option *option)
{
    if (option->name)
        return g_strconcat("--", option->name, NULL);
    return g_strdup_printf("-%c", option->letter);
}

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

/* A failure is described by either *error or invocation->error. */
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
    case OPTION_USUAL_IPV4:
        return guestip_request_add_rule(request, GUESTIP_FAMILY_IPV4, "!link", error);
    case OPTION_USUAL_IPV6:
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
        break; /* these stop the parser before any option is applied */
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
