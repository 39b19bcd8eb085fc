/* The sentences in which the Terraform providers give the library's advice. */
#include "terraform/wait/advice.h"

#include "util/reason.h"

// NOLINTBEGIN(bugprone-suspicious-missing-comma): long sentences take two lines

/* Every kind has a sentence here. {quoted} is the value as a string of Terraform's language. The
 * tables below hold only the sentences that differ for other resources. */
static const char *const for_guestip_wait[N_ADVICE_KINDS] = {
    [GUESTIP_ADVICE_TAKE_ANY_IPV4] =
        "To take any IPv4 address at once: wait_for_ipv4 = [[\"!link\"]] in the NIC's block",
    [GUESTIP_ADVICE_TAKE_IPV6_AT_ONCE] =
        "To take IPv6 at once: wait_for_ipv6 = [[\"!link\"]] in the NIC's block",
    [GUESTIP_ADVICE_ACCEPT_IPV6] =
        "If IPv6 will do: wait_for_ipv6 = [[\"!link\"]] in the NIC's block",
    [GUESTIP_ADVICE_ACCEPT_LINK_LOCAL] =
        "If that address will do: wait_for_ipv4 = [[\"link\"]] in the NIC's block",
    [GUESTIP_ADVICE_SELECT_INTERFACE] =
        "If {value} is the one you want: network_device { nic = {quoted} }",
    [GUESTIP_ADVICE_SELECT_INTERFACE_AT_ONCE] =
        "To take it at once: network_device { nic = {quoted} }",
    [GUESTIP_ADVICE_SELECT_LATER_NIC] =
        "To take the other NIC's at once, choose it with `network_device.nic`.",
    [GUESTIP_ADVICE_SELECT_NAT_NIC] =
        "If the NIC behind NAT will do, give it to `network_device.nic`.",
    [GUESTIP_ADVICE_SELECT_OTHER_NIC] =
        "Choose another with `network_device.nic`, or see that the guest has a driver for its NIC.",
    [GUESTIP_ADVICE_SELECT_EXISTING_INDEX] = "Give `network_device.nic` one that it has: {value}.",
    [GUESTIP_ADVICE_SELECT_BY_INDEX_OR_MAC] = "Give `network_device.nic` the NIC's index or MAC.",
    [GUESTIP_ADVICE_SELECT_MAC_INSTEAD] =
        "The hypervisor lists this VM's NICs. To choose one by its MAC, use `network_device.nic`.",
    [GUESTIP_ADVICE_LINK_UP_OR_SELECT_IT] =
        "Set the NIC's link up, or choose it with `network_device.nic`.",
    [GUESTIP_ADVICE_LINK_UP_OR_SELECT_OTHER] =
        "Set the NIC's link up, or choose a NIC with `network_device.nic`.",
    [GUESTIP_ADVICE_AGENT_OR_PORT_PROVES] =
        "A guest agent would prove the address, and so would `port`.",
    [GUESTIP_ADVICE_AGENT_OR_PORT_TELLS_AGE] = "A guest agent would, and `port` proves it.",
    [GUESTIP_ADVICE_PORT_OR_SETTLE_INSTEAD] =
        "Leave that argument out; `port` and `settle` may serve instead.",
    [GUESTIP_ADVICE_ADD_ROUTE] = "Give the guest a default route, or drop `routable`.",
    [GUESTIP_ADVICE_DROP_ROUTABLE] = "Leave `routable` out.",
    [GUESTIP_ADVICE_ALLOW_AGENT] =
        "The only source here is the agent, and this resource's settings leave it out.",
    [GUESTIP_ADVICE_ALLOW_AGENT_FOR_ROUTES] =
        "Let this resource use the agent, or leave `routable` out.",
    [GUESTIP_ADVICE_ADD_CLOUD_INIT_DISK] =
        "Give the VM a cloud-init disk, or leave `cloud_init` out.",
    [GUESTIP_ADVICE_DROP_CLOUD_INIT] = "Leave `cloud_init` out.",
    [GUESTIP_ADVICE_DROP_TAGS] = "Use a pattern in place of tags.",
    [GUESTIP_ADVICE_REBOOT] = "Reboot it, or leave `new_boot` out if it had rebooted already.",
    [GUESTIP_ADVICE_MORE_TIME_TO_REBOOT] = "Allow a longer `timeout`, or look at the VM's console.",
    [GUESTIP_ADVICE_MORE_TIME_TO_SETTLE] = "Allow a longer `timeout`, or a shorter `settle`.",
    [GUESTIP_ADVICE_MORE_TIME_FOR_AGENTS] =
        "Allow a longer `timeout`, name fewer VMs, or restart agents that hang.",
    [GUESTIP_ADVICE_AWAIT_START] = "To wait until something starts it, use `await_start = true`.",
    [GUESTIP_ADVICE_AWAIT_NEW_VM] =
        "'guestip list' shows the VMs there, and `await_start = true` waits for a new one.",
    [GUESTIP_ADVICE_AWAIT_MORE_VMS] = "To wait for more, use `await_start = true`.",
    [GUESTIP_ADVICE_AWAIT_SOCKET] = "To wait for one, use `await_start = true`.",
    [GUESTIP_ADVICE_CHECK_FINGERPRINT] =
        "The certificate of {value} is not the one that the provider's `fingerprint` names.",
    [GUESTIP_ADVICE_SET_FINGERPRINT] = "If the server's own console shows this SHA-256, use "
                                       "fingerprint = {quoted} in the provider block.",
    [GUESTIP_ADVICE_SET_CA_FILE] =
        "To trust the authority that signed it, use the provider's `ca_file`.",
};

/* A VM's resource has some of those arguments in its `ready` block, and lacks the others. */
static const char *const for_vm[N_ADVICE_KINDS] = {
    [GUESTIP_ADVICE_SELECT_INTERFACE] =
        "If {value} is the one you want: a guestip_wait's network_device { nic = {quoted} }",
    [GUESTIP_ADVICE_SELECT_INTERFACE_AT_ONCE] =
        "To take it at once: a guestip_wait's network_device { nic = {quoted} }",
    [GUESTIP_ADVICE_SELECT_LATER_NIC] =
        "To take the other NIC's at once, choose it with a guestip_wait's `network_device.nic`.",
    [GUESTIP_ADVICE_SELECT_NAT_NIC] =
        "If the NIC behind NAT will do, give it to a guestip_wait's `network_device.nic`.",
    [GUESTIP_ADVICE_SELECT_OTHER_NIC] =
        "Choose another with a guestip_wait's `network_device.nic`, or see that the guest has a "
        "driver for its NIC.",
    [GUESTIP_ADVICE_SELECT_EXISTING_INDEX] =
        "Give a guestip_wait's `network_device.nic` one that it has: {value}.",
    [GUESTIP_ADVICE_SELECT_BY_INDEX_OR_MAC] =
        "Give a guestip_wait's `network_device.nic` the NIC's index or MAC.",
    [GUESTIP_ADVICE_SELECT_MAC_INSTEAD] = "The hypervisor lists this VM's NICs. To choose one by "
                                          "its MAC, use a guestip_wait's `network_device.nic`.",
    [GUESTIP_ADVICE_LINK_UP_OR_SELECT_IT] =
        "Set the NIC's link up, or choose it with a guestip_wait's `network_device.nic`.",
    [GUESTIP_ADVICE_LINK_UP_OR_SELECT_OTHER] =
        "Set the NIC's link up, or choose a NIC with a guestip_wait's `network_device.nic`.",
    [GUESTIP_ADVICE_AGENT_OR_PORT_PROVES] =
        "A guest agent would prove the address, and so would the `ready` block's `port`.",
    [GUESTIP_ADVICE_AGENT_OR_PORT_TELLS_AGE] =
        "A guest agent would, and the `ready` block's `port` proves it.",
    [GUESTIP_ADVICE_ADD_ROUTE] =
        "Give the guest a default route, or drop the `ready` block's `routable`.",
    [GUESTIP_ADVICE_DROP_ROUTABLE] = "Leave the `ready` block's `routable` out.",
    [GUESTIP_ADVICE_ALLOW_AGENT_FOR_ROUTES] =
        "Let this resource use the agent, or leave the `ready` block's `routable` out.",
    [GUESTIP_ADVICE_ADD_CLOUD_INIT_DISK] =
        "Give the VM a cloud-init disk, or leave the `ready` block's `cloud_init` out.",
    [GUESTIP_ADVICE_DROP_CLOUD_INIT] = "Leave the `ready` block's `cloud_init` out.",
    [GUESTIP_ADVICE_MORE_TIME_TO_SETTLE] =
        "Allow the resource more time, or set a shorter `settle` in the `ready` block.",
    [GUESTIP_ADVICE_MORE_TIME_FOR_AGENTS] =
        "Allow the resource more time, or restart agents that hang.",
    [GUESTIP_ADVICE_AWAIT_START] =
        "To wait until something starts it, use a guestip_wait's `await_start = true`.",
    [GUESTIP_ADVICE_AWAIT_NEW_VM] = "'guestip list' shows the VMs there, and a guestip_wait's "
                                    "`await_start = true` waits for a new one.",
};

static const char *const for_vm_without_ready_block[N_ADVICE_KINDS] = {
    [GUESTIP_ADVICE_AGENT_OR_PORT_PROVES] =
        "A guest agent would prove the address, and so would a guestip_wait's `port`.",
    [GUESTIP_ADVICE_AGENT_OR_PORT_TELLS_AGE] =
        "A guest agent would, and a guestip_wait's `port` proves it.",
};

/* The block of a provider that guestip stands in front of has no arguments for trust. */
static const char *const for_fronted_vm[N_ADVICE_KINDS] = {
    [GUESTIP_ADVICE_SET_FINGERPRINT] = "Its SHA-256 is {value}.",
    [GUESTIP_ADVICE_SET_CA_FILE] =
        "To trust the authority that signed it, use the variable SSL_CERT_FILE.",
};

// NOLINTEND(bugprone-suspicious-missing-comma)

static const char *choose_sentence(GuestipAdvice advice, const TfResource *resource)
{
    if (resource && g_str_equal(resource->name, "guestip_wait"))
        return for_guestip_wait[advice];

    const TfAttribute *attributes = resource ? resource->attributes : NULL;
    /* A fronted resource is only a table of additions, since the real provider reads the VM. */
    const bool is_fronted = attributes && !resource->read;
    const bool has_ready_block = attributes && tf_attribute_find(attributes, "ready");

    if (is_fronted && for_fronted_vm[advice])
        return for_fronted_vm[advice];
    if (!has_ready_block && for_vm_without_ready_block[advice])
        return for_vm_without_ready_block[advice];
    return for_vm[advice] ? for_vm[advice] : for_guestip_wait[advice];
}

/* A guest chooses the names of its interfaces. Pasted into a configuration, such a name must
 * neither end the string nor start a template, as ${file("secret")} would. */
static char *quote_for_terraform(const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);

    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    g_string_replace(escaped, "${", "$${", 0);
    g_string_replace(escaped, "%{", "%%{", 0);
    return g_strconcat("\"", escaped->str, "\"", NULL);
}

char *tf_advice_sentence(GuestipAdvice advice, const char *value, const TfResource *resource)
{
    const char *sentence =
        (size_t)advice < N_ADVICE_KINDS ? choose_sentence(advice, resource) : NULL;
    g_autofree char *quoted = quote_for_terraform(value ? value : "");

    return sentence ? message_fill_in(sentence, value ? value : "", quoted) : NULL;
}

static char *word_result_advice(GuestipAdvice advice, const char *value, void *resource)
{
    return tf_advice_sentence(advice, value, resource);
}

char *tf_advice_message(const GuestipResult *result, const TfResource *resource)
{
    return guestip_result_format_message(result, word_result_advice, (void *)resource);
}

char *tf_advice_warning(const GuestipResult *result, size_t index, const TfResource *resource)
{
    return guestip_result_format_warning(result, index, word_result_advice, (void *)resource);
}

static char *word_error_advice(AdviceKind kind, const char *value, void *resource)
{
    return tf_advice_sentence((GuestipAdvice)kind, value, resource);
}

char *tf_advice_error(const GError *error, const TfResource *resource)
{
    g_autoptr(Message) message = error_to_message(error);
    return message_word(message, word_error_advice, (void *)resource);
}
