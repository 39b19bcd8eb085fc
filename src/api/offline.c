/* The calls that need no client: they judge or convert what they are given. */
#include "api/error.h"
#include "core/agent-reply.h"
#include "engine/request.h"
#include "engine/vm-result.h"
#include "util/duration.h"
#include "util/input-limits.h"
#include "util/text.h"

G_STATIC_ASSERT(GUESTIP_MAX_REPLY_SIZE == MAX_REPLY_BYTES);

const char *guestip_version(void)
{
    return GUESTIP_VERSION;
}

static Verdict *judge_interfaces(const Criteria *criteria, Observation *interfaces)
{
    g_autoptr(Observation) machine = observation_new();
    machine->state = VM_STATE_RUNNING;

    const Evidence evidence = {
        .looks[TOPIC_MACHINE].seen = machine,
        .looks[TOPIC_AGENT].seen =
            criteria_topics(criteria) & TOPIC_BIT(TOPIC_AGENT) ? interfaces : NULL,
        .offered = TOPIC_BIT(TOPIC_MACHINE) | TOPIC_BIT(TOPIC_AGENT),
    };
    return verdict_new(criteria, &evidence);
}

static Verdict *judge_reply(const GuestipRequest *request, const void *reply, size_t size)
{
    g_autoptr(GError) error = NULL;

    if (request_port(request) != 0) {
        g_set_error(&error, REASON_ERROR, REASON_UNSUPPORTED,
                    "A saved reply cannot tell whether a port is open. Leave that option out.");
        return verdict_new_for_error(request->criteria, error, true);
    }

    g_autoptr(Observation) interfaces = agent_reply_read_saved(reply, size, &error);
    if (!interfaces)
        return verdict_new_for_error(request->criteria, error, true);
    return judge_interfaces(request->criteria, interfaces);
}

GuestipResult *guestip_check(const GuestipRequest *request, const char *name, const void *reply,
                             size_t size, GuestipError **error)
{
    if (request->settle_ms > 0 || request->await_start || request->new_boot || request->count > 0) {
        error_set_invalid(error, "a saved reply cannot settle, start, reboot or be counted");
        return NULL;
    }
    if (request->tags->len > 0 || request->host_keys != GUESTIP_HOST_KEYS_NONE) {
        error_set_invalid(error, "a saved reply has neither tags nor host keys");
        return NULL;
    }

    g_autoptr(Verdict) verdict = judge_reply(request, reply, size);
    const Circumstances circumstances = { name, verdict->reason, .answered_ms = -1 };
    GuestipStatus status = GUESTIP_STATUS_READY;
    if (verdict->reason != REASON_NONE)
        status = verdict->final ? GUESTIP_STATUS_FAILED : GUESTIP_STATUS_NOT_READY;
    return result_new(status, request->criteria, verdict, &circumstances);
}

/* Presents the addresses as those of one NIC, so that they are ranked as a guest's would be. */
static Observation *observe_list(const char *const *addresses)
{
    static const Mac any_mac = { { 0x52, 0x54, 0x00 } }; /* one that is always taken for a NIC's */
    Observation *observation = observation_new();
    Interface *interface = observation_add_interface(observation, NULL, &any_mac);

    for (; *addresses; addresses++) {
        g_autofree char *text = text_trimmed(*addresses);
        Address address;
        if (address_parse(text, &address))
            interface_add_address(interface, &address, VALIDITY_CURRENT);
    }
    return observation;
}

char **guestip_filter(const char *const *addresses, const char *rule, GuestipError **error)
{
    g_autoptr(Criteria) criteria = criteria_new();
    GError *cause = NULL;
    criteria_add_rule(criteria, FAMILY_EITHER, rule, &cause);
    if (!error_propagate(error, cause))
        return NULL;

    g_autoptr(Observation) observation = observe_list(addresses);
    g_autoptr(Verdict) verdict = judge_interfaces(criteria, observation);
    const GPtrArray *candidates = guest_nic(verdict->guest, 0)->candidates;

    g_autoptr(GStrvBuilder) fitting = g_strv_builder_new();
    for (guint i = 0; i < candidates->len; i++) {
        const GuestAddress *address = candidates->pdata[i];
        if (address->outcome == OUTCOME_FITS)
            g_strv_builder_add(fitting, address->text.text);
    }
    return g_strv_builder_end(fitting);
}

void guestip_strings_free(char **strings)
{
    g_strfreev(strings);
}

bool guestip_parse_time(const char *text, uint64_t *milliseconds, GuestipError **error)
{
    GError *cause = NULL;
    duration_parse(text, milliseconds, &cause);
    return error_propagate(error, cause);
}

/* The caller may use free(), because GLib allocates with the system's malloc(). */
char *guestip_printable(const char *text)
{
    return text_printable(text);
}
