/* The table of output formats, and the formats that are too small for a file of their own. */
#include "cli/output/formats.h"

#include "cli/output/ansible.h"
#include "cli/output/json-writer.h"

#include <string.h>

static const char *match_text(const GuestipResult *result, size_t index)
{
    return guestip_address_get_text(guestip_result_get_match(result, index));
}

void format_append_addresses(GString *out, const GuestipResult *result)
{
    for (size_t i = 0; i < guestip_result_get_n_matches(result); i++) {
        if (i > 0)
            g_string_append_c(out, ' ');
        g_string_append(out, match_text(result, i));
    }
}

static void append_plain(GString *out, const GuestipResult *result, bool alone)
{
    if (guestip_result_get_status(result) != GUESTIP_STATUS_READY)
        return;

    if (!alone) {
        g_autofree char *name = guestip_printable(guestip_result_get_name(result));
        g_string_append_printf(out, "%s\t", name);
    }
    format_append_addresses(out, result);
    g_string_append_c(out, '\n');
}

static void append_json(GString *out, const GuestipResult *result, bool alone)
{
    json_writer_append_result(out, result);
    g_string_append_c(out, '\n');
}

static void append_hosts_file(GString *out, const HostEntry *entries, size_t count)
{
    for (const HostEntry *entry = entries; entry < entries + count; entry++) {
        /* Two conditions may report the same address. */
        g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t i = 0; i < guestip_result_get_n_matches(entry->result); i++) {
            const char *address = match_text(entry->result, i);
            if (g_hash_table_add(written, (void *)address))
                g_string_append_printf(out, "%s\t%s\n", address, entry->name);
        }
    }
}

/* If a server's port is not 22, ssh looks for its key under "[HOST]:PORT". */
static void add_known_host(GString *names, const char *name, uint16_t port)
{
    g_string_append_printf(names, "%s%s", names->len > 0 ? "," : "", name);
    if (port != 0 && port != SSH_PORT)
        g_string_append_printf(names, ",[%s]:%u", name, port);
}

static void append_known_hosts(GString *out, const HostEntry *entries, size_t count)
{
    for (const HostEntry *entry = entries; entry < entries + count; entry++) {
        const uint16_t port = guestip_result_get_connect_port(entry->result);
        g_autoptr(GString) names = g_string_new(NULL);

        add_known_host(names, entry->name, port);
        for (size_t i = 0; i < guestip_result_get_n_matches(entry->result); i++)
            add_known_host(names, match_text(entry->result, i), port);

        for (const char *const *key = guestip_result_get_host_keys(entry->result); *key; key++)
            g_string_append_printf(out, "%s %s\n", names->str, *key);
    }
}

static void append_ssh_config(GString *out, const HostEntry *entries, size_t count)
{
    for (const HostEntry *entry = entries; entry < entries + count; entry++) {
        g_string_append_printf(out, "%sHost %s\n    HostName %s\n", entry == entries ? "" : "\n",
                               entry->name, guestip_result_get_address(entry->result));
        if (entry->jump_host)
            g_string_append_printf(out, "    ProxyJump %s\n", entry->jump_host);
    }
}

/* In the files of ssh and the resolver, any other character could start a comment, a quotation,
 * a pattern or another word. */
static bool allows_in_word(gunichar character)
{
    return g_unichar_isalnum(character) || (character < 0x80 && strchr("._-+:/", (int)character));
}

/* Ansible runs what is in braces as a template, and splits its host patterns at commas. */
static bool allows_in_ansible(gunichar character)
{
    if (character < 0x80)
        return g_ascii_isprint(character) && !strchr("{},", (int)character);
    return g_unichar_isgraph(character) && !g_unichar_isspace(character);
}

const Format formats[] = {
    {
        .name = "plain",
        .append_result = append_plain,
        .doc = "For one target that is not a pattern, this prints the reported addresses on one "
               "line, in the order of the conditions and then of their rules. Otherwise it prints "
               "a line for each VM as that VM becomes ready, with its name, a tab and its "
               "addresses. A VM that is not ready is explained on standard error.",
    },
    {
        .name = "json",
        .append_result = append_json,
        .explains = true,
        .doc = "This prints one object on one line for each VM, ready or not, when its wait ends. "
               "[JSON keys](#json-keys) describes the object. It holds the explanation and the "
               "warnings, which are therefore not repeated on standard error.",
    },
    {
        .name = "hosts",
        .append_entries = append_hosts_file,
        .allows_in_name = allows_in_word,
        .doc =
            "This prints lines for `/etc/hosts`: each reported address, a tab, and the VM's name.",
    },
    {
        .name = "known-hosts",
        .append_entries = append_known_hosts,
        .allows_in_name = allows_in_word,
        .shows_host_keys = true,
        .doc = "This prints a line in the form of ssh's `known_hosts` for each of the guest's "
               "[host keys](#host-keys). The line names the VM and its reported addresses. With a "
               "`--port` other than 22, it also has each of them as `[NAME]:PORT`.\n\n"
               "If the keys cannot be read, `wait` ends with the reason `no-host-keys`. `get` and "
               "`list` only warn, because ssh gives up when its `KnownHostsCommand` fails. While "
               "the keys may still be those of a template, the VM is not ready for any command.",
    },
    {
        .name = "ssh-config",
        .append_entries = append_ssh_config,
        .allows_in_name = allows_in_word,
        .doc =
            "This prints a `Host` section for each VM, with the main address as its `HostName`. If "
            "that address is behind the NAT of a [remote libvirt host](#remote-libvirt-hosts), the "
            "section also has a `ProxyJump` through that host.",
    },
    {
        .name = "ansible",
        .append_entries = ansible_append_inventory,
        .allows_in_name = allows_in_ansible,
        .doc = "This prints what an Ansible inventory script prints for `--list`. Every VM is in "
               "the group `guestip`, and its `ansible_host` is the main address. A jump host is "
               "added as for `ssh-config`.\n\n"
               "On Proxmox there is also a group for each tag, pool and node, such as `tag_prod`, "
               "`pool_shop` and `node_pve1`. In a group's name, anything but ASCII letters and "
               "digits becomes `_`.",
    },
    { 0 },
};

const Format *format_find(const char *name)
{
    for (const Format *format = formats; format->name; format++) {
        if (strcmp(format->name, name) == 0)
            return format;
    }
    return NULL;
}
