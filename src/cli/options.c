/* The table of the command's options, with their lines in the help. */
#include "cli/options.h"

#include <glib.h>

/* The groups of commands that share options. */
#define SSH_OR_CONNECT (COMMAND_SSH | COMMAND_CONNECT)
#define WAITING (COMMAND_WAIT | COMMAND_WATCH | SSH_OR_CONNECT)
#define ONLINE (WAITING | COMMAND_GET | COMMAND_LIST) /* these ask a hypervisor or an agent */
#define JUDGING (ONLINE | COMMAND_CHECK)
#define EVERY_COMMAND (~0U)

const Option options[] = {
    { OPTION_NIC, 0, "nic", "SELECTOR", JUDGING,
      .help = "start a condition on: any, all, an index, MAC or name", .section = "Which address" },
    { OPTION_IPV4, 0, "ipv4", "RULE", JUDGING,
      .help = "ask for an IPv4 address, such as 'private,!10.0.0.1'" },
    { OPTION_IPV6, 0, "ipv6", "RULE", JUDGING,
      .help = "ask for an IPv6 address, such as '!link,!private'" },
    { OPTION_IP, 0, "ip", "RULE", JUDGING, .help = "ask for an address of either family" },
    { OPTION_SHORT_IPV4, '4', NULL, NULL, JUDGING, .help = "short for --ipv4 '!link'" },
    { OPTION_SHORT_IPV6, '6', NULL, NULL, JUDGING, .help = "short for --ipv6 '!link'" },
    { OPTION_IGNORE, 0, "ignore", "BLOCKS", JUDGING,
      .help = "never use these addresses or networks" },
    { OPTION_MAC, 0, "mac", "MAC", JUDGING, .help = "list a NIC, where no hypervisor does" },
    { OPTION_ROUTABLE, 0, "routable", NULL, JUDGING,
      .help = "only addresses whose NIC has a default gateway" },

    { OPTION_SETTLE, 0, "settle", "TIME", WAITING,
      .help = "the addresses have stayed the same for TIME", .section = "When a VM is ready" },
    { OPTION_PORT, 0, "port", "N", ONLINE, .help = "the main address accepts TCP on port N" },
    { OPTION_SSH, 0, "ssh", NULL, ONLINE, .help = "an SSH server greets on that port, or 22" },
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

    { OPTION_CONNECT, 'c', "connect", "URI", ONLINE,
      .help = "a libvirt, proxmox:// or vsphere:// URI", .section = "Where to look" },
    { OPTION_TAG, 0, "tag", "TAG", ONLINE, .help = "only VMs with this Proxmox tag" },
    { OPTION_SOURCE, 0, "source", "SOURCES", ONLINE,
      .help = "use only these of: agent, lease, neighbour, wire" },
    { OPTION_CA_FILE, 0, "ca-file", "FILE", ONLINE,
      .help = "trust this CA in place of the system's" },
    { OPTION_FINGERPRINT, 0, "fingerprint", "SHA256", ONLINE,
      .help = "trust only the certificate with this fingerprint" },
    { OPTION_INSECURE, 0, "insecure", NULL, ONLINE, .help = "trust any certificate" },

    { OPTION_FORMAT, 0, "format", "FORMAT", JUDGING & ~SSH_OR_CONNECT,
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

char *option_synopsis(const Option *option)
{
    GString *text = g_string_new(NULL);

    if (option->letter)
        g_string_append_printf(text, "-%c%s", option->letter, option->name ? ", " : "");
    if (option->name)
        g_string_append_printf(text, "--%s", option->name);
    if (option->argument)
        g_string_append_printf(text, " %s", option->argument);
    return g_string_free(text, false);
}
