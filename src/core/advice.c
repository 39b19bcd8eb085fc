/* The sentences in which the guestip command gives advice. */
#include "core/advice.h"

#include "util/reason.h"
#include "util/text.h"

/* {quoted} is the value as one word for a shell, so that the advice can be pasted. */
static const char *const sentences[N_ADVICE_KINDS] = {
    [ADVICE_TAKE_ANY_IPV4] = "To take any IPv4 address at once: -4",
    [ADVICE_TAKE_IPV6_AT_ONCE] = "To take IPv6 at once: -6",
    [ADVICE_ACCEPT_IPV6] = "If IPv6 will do: -6",
    [ADVICE_ACCEPT_LINK_LOCAL] = "If that address will do: --ipv4 link",
    [ADVICE_SELECT_INTERFACE] = "If {value} is the one you want: --nic {quoted}",
    [ADVICE_SELECT_INTERFACE_AT_ONCE] = "To take it at once: --nic {quoted}",
    [ADVICE_SELECT_LATER_NIC] = "To take the other NIC's at once, choose it with --nic.",
    [ADVICE_SELECT_NAT_NIC] = "If the NIC behind NAT will do, give it to --nic.",
    [ADVICE_SELECT_OTHER_NIC] =
        "Choose another with --nic, or see that the guest has a driver for its NIC.",
    [ADVICE_SELECT_EXISTING_INDEX] = "Give --nic one that it has: {value}.",
    [ADVICE_SELECT_BY_INDEX_OR_MAC] = "Give --nic the NIC's index or MAC.",
    [ADVICE_SELECT_MAC_INSTEAD] =
        "The hypervisor lists this VM's NICs, so --mac cannot. To choose one by its MAC: --nic MAC",
    [ADVICE_LINK_UP_OR_SELECT_IT] = "Set the NIC's link up, or choose it with --nic.",
    [ADVICE_LINK_UP_OR_SELECT_OTHER] = "Set the NIC's link up, or choose a NIC with --nic.",
    [ADVICE_AGENT_OR_PORT_PROVES] = "A guest agent would prove the address, and so would --port.",
    [ADVICE_AGENT_OR_PORT_TELLS_AGE] = "A guest agent would, and --port proves it.",
    [ADVICE_PORT_OR_SETTLE_INSTEAD] =
        "Leave that option out; --port and --settle may serve instead.",
    [ADVICE_ADD_ROUTE] = "Give the guest a default route, or drop --routable.",
    [ADVICE_DROP_ROUTABLE] = "Leave --routable out.",
    [ADVICE_ALLOW_AGENT] = "The only source here is the agent, and --source leaves it out.",
    [ADVICE_ALLOW_AGENT_FOR_ROUTES] = "Add it to --source, or leave --routable out.",
    [ADVICE_ADD_CLOUD_INIT_DISK] = "Give the VM a cloud-init disk, or leave --cloud-init out.",
    [ADVICE_DROP_CLOUD_INIT] = "Leave --cloud-init out.",
    [ADVICE_DROP_TAGS] = "Leave --tag out, and use a pattern.",
    [ADVICE_REBOOT] = "Reboot it, or leave --new-boot out if it had rebooted already.",
    [ADVICE_MORE_TIME_TO_REBOOT] = "Allow a longer --timeout, or look at the VM's console.",
    [ADVICE_MORE_TIME_TO_SETTLE] = "Allow a longer --timeout, or a shorter --settle.",
    [ADVICE_MORE_TIME_FOR_AGENTS] =
        "Allow a longer --timeout, name fewer VMs, or restart agents that hang.",
    [ADVICE_AWAIT_START] = "To wait until something starts it, use --await-start.",
    [ADVICE_AWAIT_NEW_VM] =
        "'guestip list' shows the VMs there, and --await-start waits for a new one.",
    [ADVICE_AWAIT_MORE_VMS] = "To wait for more, use --await-start.",
    [ADVICE_AWAIT_SOCKET] = "To wait for one, use --await-start.",
    [ADVICE_CHECK_FINGERPRINT] =
        "The certificate of {value} is not the one that --fingerprint names.",
    [ADVICE_SET_FINGERPRINT] =
        "If the server's own console shows this SHA-256, use --fingerprint {value}.",
    [ADVICE_SET_CA_FILE] = "To trust the authority that signed it, use --ca-file FILE.",
};

char *advice_for_command(AdviceKind kind, const char *value)
{
    g_autofree char *quoted = text_shell_word(value ? value : "");
    return message_fill_in(sentences[kind], value ? value : "", quoted);
}

static char *word_for_command(AdviceKind kind, const char *value, void *data)
{
    return advice_for_command(kind, value);
}

char *advice_word_message(const Message *message)
{
    return message_word(message, word_for_command, NULL);
}

char *advice_word_error(const GError *error)
{
    g_autoptr(Message) message = error_to_message(error);
    return advice_word_message(message);
}
