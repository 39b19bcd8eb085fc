/* What the reference page says of each option. After a change, run scripts/command-reference. */
#include "cli/reference/option-docs.h"

#include <glib.h>

static const OptionDoc docs[] = {
    {
        .id = OPTION_NIC,
        .text = "This option starts a condition on the NICs that SELECTOR names: `any`, `all`, an "
                "index, a MAC or an interface's name. See [NIC selectors](#nic-selectors). The "
                "rules that follow belong to this condition, up to the next `--nic`. A condition "
                "without a rule asks for an IPv4 address that is not link-local.\n\n"
                "Repeat the option for more conditions, all of which must be met. Rules that come "
                "before the first `--nic` form a condition on any NIC.",
        .default_text = "`any`",
        .example = "guestip wait --nic 0 -4 --nic 1 --ipv4 10.0.0.0/8 web",
    },
    {
        .id = OPTION_IPV4,
        .text = "This option asks for one IPv4 address that meets RULE. See [Rules](#rules). "
                "Repeat the option to ask for more addresses on the same NIC. A condition takes "
                "up to @MAX_RULES@ rules of up to @MAX_BLOCKS@ blocks each.",
        .default_text = "`!link`, in a condition that has no other rule",
        .example = "guestip wait --ipv4 'private,!10.0.0.1' web",
    },
    {
        .id = OPTION_IPV6,
        .text = "This option asks for one IPv6 address that meets RULE. In all else it is like "
                "`--ipv4`.",
        .example = "guestip wait --ipv6 '!link,!private' web",
    },
    {
        .id = OPTION_IP,
        .text = "This option asks for one address of either family that meets RULE, whose blocks "
                "may be of both families. If both would do, IPv4 comes first; see [Ranking of "
                "addresses](#ranking-of-addresses).",
        .example = "guestip wait --ip '10.0.0.0/8,fd00::/8' web",
    },
    {
        .id = OPTION_SHORT_IPV4,
        .text = "This option is short for `--ipv4 '!link'`. That is also the default rule, but if "
                "you give it yourself, guestip takes such an address at once and does not fall "
                "back on IPv6 or on an interface that belongs to no NIC. See [Second "
                "best](#second-best).",
        .example = "guestip wait -4 web",
    },
    {
        .id = OPTION_SHORT_IPV6,
        .text = "This option is short for `--ipv6 '!link'`. Together with `-4`, it asks for both "
                "families on one NIC.",
        .example = "guestip wait -4 -6 web",
    },
    {
        .id = OPTION_IGNORE,
        .text = "This option makes these addresses unusable for every condition. BLOCKS is "
                "written like a [rule](#rules) for both families, but may not have a `!`. The "
                "option can be repeated.",
        .example = "guestip wait --ignore 172.16.0.0/12,192.168.1.100 web",
    },
    {
        .id = OPTION_MAC,
        .text = "This option lists the VM's next NIC by its MAC, for `check` and `qga://`, where "
                "no hypervisor lists the NICs. The first `--mac` is NIC 0. A MAC that is given "
                "twice counts once.\n\n"
                "If a hypervisor does list the VM's NICs, the VM fails as `unsupported`. Use "
                "`--nic MAC` there.",
        .default_text = "guestip [guesses](#where-no-hypervisor-lists-the-nics) which interfaces "
                        "are NICs",
        .example = "guestip wait --mac 52:54:00:2e:06:6f qga:///run/vm/web.sock",
    },
    {
        .id = OPTION_ROUTABLE,
        .text = "This option counts an address only if its NIC has a default route of the same "
                "family. A route on any interface with the NIC's MAC counts for that NIC. Until "
                "there is one, the reason is `rules-unmet`.\n\n"
                "It works for Linux guests with a QEMU guest agent, and on vSphere. Agents from "
                "QEMU 9.1 report the routes. Where that does not work, guestip "
                "[reads](#what-the-guest-agent-must-allow) `/proc/net/route` and "
                "`/proc/net/ipv6_route`. The VM fails at once as `unsupported` in a Proxmox "
                "container, with `check`, and with a `--source` that leaves out the agent.",
        .example = "guestip wait --routable web",
    },
    {
        .id = OPTION_SETTLE,
        .text = "This option makes a VM ready only when its reported addresses have stayed the "
                "same for TIME, and one more look has confirmed them. The time starts again "
                "whenever they change or go. Until then, the reason is `unsettled`.\n\n"
                "Use it for a clone that takes a DHCP lease and moves to its static address a "
                "moment later. TIME counts toward `--timeout`, and guestip warns if it cannot "
                "fit. On vSphere use `35s` or more, since VMware Tools looks at the guest's "
                "network only every 30 s.",
        .default_text = "`0`",
        .example = "guestip wait --settle 5s web",
    },
    {
        .id = OPTION_PORT,
        .text = "This option makes a VM ready only when its main address accepts a TCP connection "
                "on port N, from 1 to 65535. Until then, the reason is `port-closed`.\n\n"
                "guestip tries every address that meets the rule, up to 16, and reports the best "
                "one that accepts. So a guest whose server listens only on its second NIC gives "
                "that NIC's address. If a better address neither accepts nor refuses, it gets up "
                "to 3 s more. A closed port is tried every 50 ms, or every 200 ms through a "
                "remote host. An open port is tried again every 10 s, so that `watch` notices when "
                "it closes.\n\n"
                "The connection comes from the host that guestip runs on, or from a [remote "
                "libvirt host](#remote-libvirt-hosts). A host has no route to a guest on its own "
                "macvtap, behind user-mode NAT, or behind the NAT of another hypervisor, and the "
                "explanation then says so.\n\n"
                "passt gives a guest the host's own address, where the host's own server would "
                "answer. So guestip never tries an address that one of this host's interfaces "
                "has. With libvirt on this host, it connects through the NIC's `<portForward>` "
                "instead, if a `<range>` there names the port at either end. These forwarded "
                "ports have been tested only with domain XML and a stand-in server.",
        .default_text = "22 with `--ssh` and for `ssh` and `connect`, and otherwise no port",
        .example = "guestip wait --port 443 web",
    },
    {
        .id = OPTION_SSH,
        .text = "This option is like `--port`, but an SSH server must also send its greeting. The "
                "port is 22 unless `--port` names another. `guestip ssh` always does this.\n\n"
                "A port that accepts but does not greet is tried at most once a second, since "
                "servers log each connection. A server that is slow to greet is waited for until "
                "the time limit, even by `get`.",
        .example = "guestip wait --ssh --port 2222 web",
    },
    {
        .id = OPTION_CLOUD_INIT,
        .text = "This option makes a VM ready only when cloud-init has finished in this boot. The "
                "addresses are read after that. Until then, the reason is "
                "`cloud-init-running`.\n\n"
                "guestip [reads](#what-the-guest-agent-must-allow) cloud-init's files through the "
                "QEMU guest agent. They are in `/run/cloud-init`, or `/var/run/cloud-init` on the "
                "BSDs. That folder is empty at each boot, so a result that a template left behind "
                "does not count. The VM fails at once as `unsupported` on vSphere, in a Proxmox "
                "container, with `check`, and with Windows's cloudbase-init.\n\n"
                "| if cloud-init | then |\n"
                "|---|---|\n"
                "| has finished | The VM is ready. From cloud-init 23.4, its warnings are passed "
                "on. |\n"
                "| has finished with errors | The VM fails as `cloud-init-failed`, and the errors "
                "are quoted. |\n"
                "| is not installed, is switched off, or found no data source | The VM fails as "
                "`unsupported`. |\n"
                "| is stopped halfway by a reboot | guestip waits for the next boot to finish the "
                "work. |\n"
                "| has finished, and its `power_state` is about to reboot | guestip waits for the "
                "next boot. |\n"
                "| is switched off in the boot that it ordered | The VM is ready if guestip saw "
                "cloud-init finish before the reboot, and otherwise fails as `unsupported`. |\n"
                "| was killed halfway, and wrote no result | guestip waits until the time is up. "
                "|\n\n"
                "The agent logs each file that it opens, so guestip asks less often the longer "
                "cloud-init runs. It notices the end late by about an eighth of the time that it "
                "has waited, and by 5 s at most, or 7 s on Proxmox.\n\n"
                "To foresee a reboot, guestip may read cloud-init's merged configuration. That "
                "file can hold secrets, so no part of it is ever shown. A reboot that has not "
                "come 2 minutes after it was due is taken to be called off. If the `condition` of "
                "`power_state` is a command, guestip cannot know its answer, and allows 15 s. "
                "Before cloud-init 23.3, it sees `power_state` only in user data and vendor data, "
                "and not in the image's own settings.",
        .example = "guestip wait --cloud-init web",
    },
    {
        .id = OPTION_AWAIT_START,
        .text = "This option waits for a VM that does not exist yet or is off, and for an agent's "
                "socket that is not there yet. Without the option, such a target fails. `watch` "
                "always does this.",
        .example = "guestip wait --await-start web",
    },
    {
        .id = OPTION_NEW_BOOT,
        .text = "This option counts a guest that answers when the command starts only after it "
                "has gone down and come back. Until then, the reason is `old-boot`. A guest goes "
                "on answering for some seconds after it is told to reboot, so a plain `wait` "
                "would end in the old boot.\n\n"
                "A guest that is already down counts as soon as it is up, and a VM that is off "
                "gets 10 s to start. Run the command right after you order the reboot. If the new "
                "boot answers first, guestip waits for yet another.\n\n"
                "libvirt announces every reboot. On Proxmox and `qga://`, guestip compares the "
                "guest's boot id, which it [reads](#what-the-guest-agent-must-allow) through the "
                "agent. Where it cannot read that, as on Windows and on vSphere, it takes the "
                "agent's going away and coming back for the reboot. A restart of the agent alone "
                "can then end the wait too. It does not if QEMU's agent reports that the guest "
                "has sent at least 10,000 packets, and that count has not fallen.",
        .example = "virsh reboot web && guestip wait --new-boot web",
    },
    {
        .id = OPTION_COUNT,
        .text = "This option requires the targets to come to at least N VMs. If there are fewer, "
                "the command fails. With `--await-start`, and in `watch`, it waits for more to "
                "appear.",
        .example = "guestip wait --await-start --count 3 'node-*'",
    },
    {
        .id = OPTION_TIMEOUT,
        .text = "This option limits the time for everything, connecting included. See "
                "[Times](#times). `0` means no limit. When the time is up, guestip prints what it "
                "knows of each VM, and exits with 124.\n\n"
                "For `ssh` and `connect` it limits the wait, and not the session that follows. "
                "For `check` it limits the reading of the file.",
        .default_text = "`5m` for `wait`, `ssh` and `connect`; `10s` for `get` and `list`; no "
                        "limit for `watch` and `check`",
        .example = "guestip wait --timeout 2m30s web",
    },
    {
        .id = OPTION_CONNECT,
        .text = "This option names the hypervisor of each target that does not name its own. URI "
                "is a libvirt URI, `proxmox://HOST[:PORT]` or `vsphere://HOST[:PORT]`. An empty "
                "value is refused, since it most likely comes from a shell variable that is not "
                "set.",
        .default_text = "libvirt's default URI",
        .variable = "GUESTIP_URI",
        .example = "guestip wait -c qemu+ssh://kvm.lan/system web db",
    },
    {
        .id = OPTION_TAG,
        .text = "This option finds only VMs that have this Proxmox tag, in any letter case. If "
                "you repeat the option, a VM must have all the tags. With a tag, `wait`, `get` "
                "and `watch` need no target, and then choose among all VMs. On any other "
                "hypervisor, the target fails as `unsupported`.",
        .example = "guestip wait -c proxmox://pve.lan --tag prod --tag web",
    },
    {
        .id = OPTION_SOURCE,
        .text = "This option uses only these sources of addresses, joined by commas. If you "
                "repeat the option, the lists add up.\n\n"
                "| source | where the addresses come from |\n"
                "|---|---|\n"
                "| `agent` | The guest's agent reports them. While it answers, it alone decides. "
                "|\n"
                "| `lease` | They are the DHCP leases of libvirt's networks. |\n"
                "| `neighbour` | They are in a host's ARP and IPv6 neighbour table. |\n"
                "| `wire` | They are seen in the frames that the guest's NIC sends. |",
        .default_text = "every source that exists for the VM",
        .example = "guestip wait --source agent,lease web",
    },
    {
        .id = OPTION_CA_FILE,
        .text = "This option trusts the certificate authorities in FILE for `proxmox://` and "
                "`vsphere://`, in place of the system's. The server's host name is still "
                "checked.\n\n"
                "The file holds one certificate in DER or any number in PEM, in UTF-8 or, with a "
                "byte order mark, UTF-16. A file that cannot be opened is a usage error. One that "
                "is damaged or has no certificate makes the target fail as `untrusted`. The file "
                "is read anew for each server, so a pipe serves only one.",
        .default_text = "the system's certificate authorities",
        .variable = "SSL_CERT_FILE",
        .example = "guestip wait --ca-file pve-root-ca.pem proxmox://pve.lan#web",
    },
    {
        .id = OPTION_FINGERPRINT,
        .text = "This option trusts only the certificate with this SHA-256 fingerprint, whoever "
                "signed it, whatever host it names, and even if it has expired. Write the "
                "fingerprint in any letter case, with or without colons. A CA file is then not "
                "read.\n\n"
                "The explanation for an untrusted server shows the fingerprint that it presented. "
                "Compare that with the server's own console before you use it.",
        .example = "guestip wait --fingerprint "
                   "5d41c0a7e3b29f68147ad0c2be9653f7a8e1046cd37b25f90c6e8ab1d4f37e92 "
                   "proxmox://pve.lan#web",
    },
    {
        .id = OPTION_INSECURE,
        .text = "This option trusts any certificate, so that whoever is on the network path can "
                "read your credentials. It cannot be combined with `--ca-file` or "
                "`--fingerprint`. Other programs' variables, such as `PROXMOX_VE_INSECURE` and "
                "`GOVC_INSECURE`, do not have this effect.",
        .example = "guestip list --insecure -c vsphere://vcenter.lan",
    },
    {
        .id = OPTION_FORMAT,
        .text = "This option chooses one of the [output formats](#output-formats). `watch` prints "
                "only `json`. `check` cannot print `known-hosts`, since a saved reply has no keys.",
        .default_text = "`json` for `watch`, and otherwise `plain`",
        .example = "guestip get --format ssh-config 'web-*'",
    },
    {
        .id = OPTION_QUIET,
        .text = "This option shows no [progress](#progress). Warnings and explanations are still "
                "printed.",
        .example = "guestip wait -q web",
    },
    {
        .id = OPTION_VERBOSE,
        .text = "This option adds a line to standard error, with the time of day, for each "
                "observation and each decision.",
        .example = "guestip wait -v web",
    },
    {
        .id = OPTION_UNDO,
        .text = "This option restores the lock file and the installed providers byte for byte. It "
                "needs no network, and reads no configuration. Remove guestip's own arguments, "
                "such as `wait_for_ipv4`, before you plan without it.\n\n"
                "If the providers are not installed, as in a fresh clone, run `init` first. "
                "Without their files, guestip cannot tell which hash in the lock file is its own. "
                "Only one of `--undo`, `--check` and `--init` can be given.",
        .example = "guestip terraform use --undo",
    },
    {
        .id = OPTION_CHECK,
        .text = "This option changes nothing, and exits with 1 unless guestip is in place for "
                "every provider of the project that it supports.",
        .example = "guestip terraform use --check && tofu apply",
    },
    {
        .id = OPTION_INIT,
        .text = "This option runs `init` without asking, if the providers are not installed. "
                "Without the option, guestip asks on a terminal, and elsewhere fails and names "
                "the command to run.\n\n"
                "It runs `terragrunt` in a Terragrunt unit, and otherwise the program whose "
                "registry the project has used. In a new project it runs `tofu` if that is "
                "installed, and `terraform` if not.",
        .example = "guestip terraform use --init",
    },
    {
        .id = OPTION_CHDIR,
        .text = "This option works on the project in FOLDER. Terraform's own spelling, "
                "`-chdir=FOLDER`, means the same.",
        .default_text = "the current folder",
        .example = "guestip terraform use --chdir envs/prod",
    },
    {
        .id = OPTION_HELP,
        .text = "This option shows a short help, for one command if you name one. `guestip help "
                "[COMMAND]` does the same.",
        .example = "guestip wait --help",
    },
    {
        .id = OPTION_VERSION,
        .text = "This option shows guestip's version.",
        .example = "guestip --version",
    },
};

const OptionDoc *option_doc(OptionId id)
{
    for (size_t i = 0; i < G_N_ELEMENTS(docs); i++) {
        if (docs[i].id == id)
            return &docs[i];
    }
    return NULL;
}
