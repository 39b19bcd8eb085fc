/* Describing looks, for a user who has asked for a trace. */
#include "engine/trace.h"

#include "core/advice.h"

static void append_machine(GString *out, const Observation *seen)
{
    const char *state = vm_state_name(seen->state);
    g_string_append(out, state ? state : "state unknown");

    for (guint i = 0; i < seen->nics->len; i++) {
        const Nic *nic = seen->nics->pdata[i];
        g_string_append_printf(out, "; NIC %d %s%s", nic->index, mac_text(&nic->mac).text,
                               nic->link_down ? " (down)" : "");
    }
}

static void append_interfaces(GString *out, const Observation *seen)
{
    for (guint i = 0; i < seen->interfaces->len; i++) {
        const Interface *interface = seen->interfaces->pdata[i];
        g_string_append_printf(out, "%s%s", i ? "; " : "",
                               interface->name ? interface->name : mac_text(&interface->mac).text);

        for (guint j = 0; j < interface->addresses->len; j++) {
            const SeenAddress *address = &g_array_index(interface->addresses, SeenAddress, j);
            g_string_append_printf(out, " %s%s", address_text(&address->address).text,
                                   address->validity == VALIDITY_CURRENT ? "" : "?");
        }
    }
}

static void append_gateways(GString *out, const Observation *seen)
{
    for (guint i = 0; i < seen->gateways->len; i++) {
        const Gateway *gateway = seen->gateways->pdata[i];
        g_string_append_printf(
            out, "%s%s default on %s", i ? "; " : "", family_name(gateway->family),
            gateway->interface ? gateway->interface : mac_text(&gateway->mac).text);
    }
}

static char *describe_look(Topic topic, const Look *look)
{
    if (look->error)
        return advice_word_error(look->error);

    GString *out = g_string_new(NULL);
    if (topic == TOPIC_MACHINE)
        append_machine(out, look->seen);
    if (topic == TOPIC_BOOT_ID)
        g_string_append(out, look->seen->boot_id);
    append_interfaces(out, look->seen);
    append_gateways(out, look->seen);
    if (out->len == 0)
        g_string_append(out, topic == TOPIC_CLOUD_INIT ? "finished" : "nothing");
    return g_string_free(out, false);
}

void trace_look(const VmReporter *reporter, const VmObserver *observer, Topic topic)
{
    if (!vm_reporter_is_tracing(reporter))
        return;

    const Look look = observer_look(observer, topic, 0);
    g_autofree char *seen = describe_look(topic, &look);
    vm_reporter_trace(reporter, "%s: %s", topic_name(topic), seen);
}
