/* What the reference page says of each command. After a change, run scripts/command-reference. */
#include "cli/reference/command-docs.h"

#include <glib.h>

const char *command_doc(CommandId id)
{
    switch (id) {
    case COMMAND_WAIT:
        return "This command waits until each VM is ready, has failed or has run out of time, and "
               "prints the addresses of those that are ready. With no option, a VM is ready when "
               "one of its NICs has an IPv4 address that is not link-local. All targets are "
               "waited for together, and the end of one does not stop the others.";
    case COMMAND_GET:
        return "This command takes one look, prints the addresses of each VM that is ready now, "
               "and explains the others. It exits with 3 where `wait` would go on waiting. A "
               "pattern leaves out VMs that are off.";
    case COMMAND_WATCH:
        return "This command prints a [JSON object](#json-keys) for each VM at first, and again "
               "whenever more than its `message` changes. It follows VMs that stop, start or "
               "newly match a pattern.\n\n"
               "It ends only when the time is up, on a signal, when its reader goes away, or for "
               "the reasons `denied` and `untrusted`. A target whose URI is malformed is given "
               "up, and makes the exit status 1.";
    case COMMAND_LIST:
        return "This command takes one look, and prints a table of the VMs in the order of their "
               "names, with those that are off. Without a pattern it lists all VMs. With "
               "`--format`, it prints that format instead of the table.\n\n"
               "The last column has the source of the address, or the reason that there is none. "
               "It also marks a [second best](#second-best). If the VM is not ready, that address "
               "stands in brackets:\n\n"
               "```text\n"
               "NAME  STATE    ADDRESS         SOURCE/REASON\n"
               "nas   running  (192.168.1.30)  no-address (second best)\n"
               "web   running  192.168.1.24    agent\n"
               "```";
    case COMMAND_SSH:
        return "This command waits until the VM's SSH server greets, reads the guest's [host "
               "keys](#host-keys), and runs `ssh`. Whatever follows `--` is passed to ssh, and "
               "the exit status is ssh's. A pattern must match exactly one VM.\n\n"
               "ssh accepts only the keys that the guest's agent gave. They are in a temporary "
               "file for as long as ssh runs, and nothing is written to `~/.ssh`. So a VM that is "
               "made anew brings no warning, while another machine that answers at its address is "
               "refused. If the keys cannot be read, guestip says so, and ssh checks the server "
               "against your `known_hosts` as usual.\n\n"
               "A `Host` section for the VM's name in your ssh configuration applies, for example "
               "to choose the user. Its `HostName` and `Port` do not. Use `--port` for a server "
               "that is not on port 22. ssh's own `-p` and `-o Port` are refused.";
    case COMMAND_CONNECT:
        return "This command waits until the VM accepts a connection on `--port`, and then joins "
               "standard input and output to that port. It ends when the guest hangs up. A "
               "pattern must match exactly one VM.\n\n"
               "With these lines in `~/.ssh/config`, any program that uses ssh reaches the VM "
               "`web` as `web.vm`. The last line needs OpenSSH 8.5 or later, and the whole path, "
               "which `command -v guestip` shows.\n\n"
               "```text\n"
               "Host *.vm\n"
               "    ProxyCommand      guestip connect --port %p %n\n"
               "    KnownHostsCommand /usr/bin/guestip get -q --format known-hosts %n\n"
               "```\n\n"
               "For a hypervisor other than libvirt's default, set `GUESTIP_URI`, or add `-c URI` "
               "to both lines. If a guest's SSH server is not on port 22, also add `--ssh --port "
               "%p` to the last line, since ssh wants a key that is listed for that port.";
    case COMMAND_CHECK:
        return "This command judges a saved reply to the QEMU guest agent's "
               "`guest-network-get-interfaces`, which is a quick way to try a rule. If FILE is "
               "`-`, it reads standard input. The file is UTF-8 or, with a byte order mark, "
               "UTF-16, and must be within the [limits](#limits).\n\n"
               "It reads `{\"return\": [...]}` as the agent and virsh give it, `{\"result\": "
               "[...]}` and `{\"data\": {\"result\": [...]}}` as Proxmox does, and a bare list. "
               "Anything else, such as the table of `virsh domifaddr` or the JSON of `ip -j "
               "addr`, fails as `bad-reply`.";
    case COMMAND_TERRAFORM:
        return "This command makes the VMs of the Terraform or OpenTofu project in the current "
               "folder wait through guestip. It does not edit the configuration, the state or the "
               "version pins, and affects no other project. If a step fails, those before it are "
               "taken back. [Terraform projects](#terraform-projects) has the details.\n\n"
               "| the project uses | what guestip does |\n"
               "|---|---|\n"
               "| `bpg/proxmox`, `Telmate/proxmox`, `dmacvicar/libvirt` from 0.9, "
               "`vmware/vsphere` or `hashicorp/vsphere` | It stands in front of that provider, "
               "which still does everything but the waiting. |\n"
               "| `dmacvicar/libvirt` before 0.9 | It runs its own provider in place of that one. "
               "|\n\n"
               "Run it after `init` in each clone. Run it again after `init -upgrade`, which "
               "installs a new version of the provider without guestip. Upgrading guestip itself "
               "needs no step.";
    }
    g_assert_not_reached();
}
