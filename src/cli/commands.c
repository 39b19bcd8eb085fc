/* The table of guestip's commands, with what the help says of each. */
#include "cli/commands.h"

#include <glib.h>
#include <string.h>

#define ABOUT_TARGETS \
    "A TARGET is VM, URI#VM or qga:///PATH. VM is an id, a UUID, a name or a quoted\n" \
    "shell pattern.\n"

const Command commands[] = {
    {
        .id = COMMAND_WAIT,
        .name = "wait",
        .mode = GUESTIP_MODE_WAIT,
        .operands = "TARGET...",
        .missing = "a TARGET: VM, URI#VM or qga:///PATH",
        .takes_many = true,
        .summary = "wait until ready, failed or timed out",
        .description = "Waits until each VM has an address that can be used, and prints it.\n"
                       "Gives up after 5m.\n\n" ABOUT_TARGETS,
        .examples = "  ssh \"$(guestip wait --ssh web)\"\n"
                    "  guestip wait -4 -6 --nic 1 --ipv4 10.0.0.0/8 web\n"
                    "  guestip wait -c proxmox://pve.lan --await-start --count 3 'node-*'\n",
    },
    {
        .id = COMMAND_GET,
        .name = "get",
        .mode = GUESTIP_MODE_GET,
        .operands = "TARGET...",
        .missing = "a TARGET: VM, URI#VM or qga:///PATH",
        .takes_many = true,
        .summary = "take one look",
        .description = "Prints the address of each VM that is ready now, and explains the others.\n"
                       "Gives up after 10s.\n\n" ABOUT_TARGETS,
        .examples = "  guestip get qemu:///system#web\n"
                    "  guestip get --format ssh-config '*' > ~/.ssh/vms.conf\n",
    },
    {
        .id = COMMAND_WATCH,
        .name = "watch",
        .mode = GUESTIP_MODE_WATCH,
        .operands = "TARGET...",
        .missing = "a TARGET: VM, URI#VM or qga:///PATH",
        .takes_many = true,
        .summary = "print a JSON line on each change",
        .description =
            "Prints a line of JSON for each VM, at first and on each change. Follows\n"
            "VMs that stop, start or newly match, until it is interrupted.\n\n" ABOUT_TARGETS,
        .examples = "  guestip watch -q 'web-*' | jq -r '[.vm, .address] | @tsv'\n",
    },
    {
        .id = COMMAND_LIST,
        .name = "list",
        .mode = GUESTIP_MODE_LIST,
        .operands = "[PATTERN]",
        .summary = "show VMs, states and addresses",
        .description = "Shows each VM's name, state, and address and source or the reason that it\n"
                       "has none. Gives up after 10s.\n",
        .examples = "  guestip list\n"
                    "  guestip list -c vsphere://vcenter.lan -6 'db-*'\n",
    },
    {
        .id = COMMAND_SSH,
        .name = "ssh",
        .mode = GUESTIP_MODE_WAIT,
        .operands = "[USER@]TARGET",
        .trailing = "SSH-ARGUMENT...",
        .missing = "a TARGET: VM, URI#VM or qga:///PATH",
        .summary = "wait, then run ssh with the guest's own host keys",
        .description =
            "Waits until the VM's SSH server greets, reads its host keys through the\n"
            "guest agent, and runs ssh, which checks the server against them.\n\n" ABOUT_TARGETS,
        .examples =
            "  guestip ssh debian@web\n"
            "  guestip ssh --cloud-init root@proxmox://pve.lan#100 -- -i ~/.ssh/lab uptime\n",
    },
    {
        .id = COMMAND_CONNECT,
        .name = "connect",
        .mode = GUESTIP_MODE_WAIT,
        .operands = "TARGET",
        .missing = "a TARGET: VM, URI#VM or qga:///PATH",
        .summary = "wait, then join standard input and output to a port",
        .description =
            "Waits until the VM accepts a connection on --port, by default 22, and joins\n"
            "standard input and output to it.\n\n" ABOUT_TARGETS,
        .examples = "  ssh -o ProxyCommand='guestip connect --port %p %n' web.vm\n"
                    "  echo PING | guestip connect --port 6379 cache\n",
    },
    {
        .id = COMMAND_CHECK,
        .name = "check",
        .mode = GUESTIP_MODE_GET,
        .operands = "FILE",
        .missing = "a FILE, or - for standard input",
        .summary = "judge a saved agent reply",
        .description = "Judges a saved reply to the guest agent's guest-network-get-interfaces.\n"
                       "FILE may be - for standard input.\n",
        .examples = "  guestip check --ipv6 '!link,!private' reply.json\n"
                    "  qm guest cmd 100 network-get-interfaces | guestip check -\n",
    },
    {
        .id = COMMAND_TERRAFORM,
        .name = "terraform",
        .operands = "use",
        .missing = "the word 'use'",
        .summary = "make this project's VMs wait through guestip",
        .description =
            "Puts guestip in front of the providers of the Terraform or OpenTofu project\n"
            "in this folder: bpg/proxmox, Telmate/proxmox, dmacvicar/libvirt and\n"
            "vmware/vsphere. It edits no configuration or state.\n\n"
            "Run it after 'init' in each clone of the project, and after 'init -upgrade'.\n"
            "In a Terragrunt unit, it changes the working copies in .terragrunt-cache.\n",
        .examples = "  tofu init && guestip terraform use && tofu plan\n"
                    "  guestip terraform use --check\n"
                    "  guestip terraform use --undo\n",
    },
    { 0 },
};

const Command *command_find(const char *name)
{
    for (const Command *command = commands; command->name; command++) {
        if (strcmp(command->name, name) == 0)
            return command;
    }
    return NULL;
}

char *command_synopsis(const Command *command)
{
    GString *text = g_string_new(NULL);

    g_string_printf(text, "guestip %s %s [OPTION]...", command->name, command->operands);
    if (command->trailing)
        g_string_append_printf(text, " [-- %s]", command->trailing);
    return g_string_free(text, false);
}
