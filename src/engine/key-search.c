/* Reading a guest's SSH host keys at the right moment. */
#include "engine/key-search.h"

#include "engine/port-search.h"

enum {
    SSH_PORT = 22,
    /* During a boot, the agent may start after the SSH server. Optional keys wait for it as long as
     * the wait had taken until then, within these bounds. So a guest that is up and has no agent
     * costs little time. */
    SHORTEST_AGENT_GRACE_S = 2,
    LONGEST_AGENT_GRACE_S = 30,
};

struct KeySearch {
    const GuestipRequest *request;
    VmObserver *observer;
    Timer *recheck;
    bool is_offered;
    int64_t created_at;

    Subscriber subscriber; /* it has one topic, or none while it is not subscribed */
    LookNumber earliest;
    int64_t grace_ends_at;
    PortSearch *greeting; /* only while cloud-init may yet replace the keys */

    char **keys;
    Message *cause;
    bool has_given_up;
};

static void on_looked(void *data, Topic topic, bool changed)
{
    const KeySearch *search = data;
    timer_start_within(search->recheck, 0);
}

static void stop_looking(KeySearch *search)
{
    if (search->subscriber.topics)
        observer_unsubscribe(search->observer, &search->subscriber);
    search->subscriber.topics = 0;
    g_clear_pointer(&search->greeting, port_search_free);
}

static void look_at(KeySearch *search, Topic topic)
{
    stop_looking(search);
    search->subscriber.topics = TOPIC_BIT(topic);
    search->earliest = observer_add_subscriber(search->observer, &search->subscriber);
}

static bool is_looking_at(const KeySearch *search, Topic topic)
{
    return search->subscriber.topics == TOPIC_BIT(topic);
}

/* Takes over the cause. */
static void set_cause(KeySearch *search, Message *cause)
{
    message_free(search->cause);
    search->cause = cause;
}

KeySearch *key_search_new(const GuestipRequest *request, Hypervisor *hypervisor,
                          VmObserver *observer, Timer *recheck)
{
    KeySearch *search = g_new(KeySearch, 1);

    *search = (KeySearch){
        request,
        observer,
        recheck,
        .is_offered = backend_topics(hypervisor->backend) & TOPIC_BIT(TOPIC_HOST_KEYS),
        .created_at = loop_now(recheck->loop),
        .subscriber = { .looked = on_looked, .data = search },
    };
    return search;
}

void key_search_clear(KeySearch *search)
{
    stop_looking(search);
    g_clear_pointer(&search->keys, g_strfreev);
    g_clear_pointer(&search->cause, message_free);
    search->has_given_up = false;
}

void key_search_free(KeySearch *search)
{
    key_search_clear(search);
    g_free(search);
}

static void begin(KeySearch *search)
{
    const int64_t now = loop_now(search->recheck->loop);
    const bool keys_are_final = search->request->ssh || search->request->criteria->cloud_init;

    search->grace_ends_at = now + CLAMP(now - search->created_at, SECONDS(SHORTEST_AGENT_GRACE_S),
                                        SECONDS(LONGEST_AGENT_GRACE_S));
    look_at(search, keys_are_final ? TOPIC_HOST_KEYS : TOPIC_KEY_RENEWAL);
}

static bool server_greets(KeySearch *search, const Verdict *verdict)
{
    g_autoptr(GPtrArray) addresses = g_ptr_array_new();

    if (!search->greeting)
        search->greeting = port_search_new(SSH_PORT, true, search->observer, search->recheck);
    g_ptr_array_add(addresses, (void *)verdict_main_address(verdict));
    port_search_set_addresses(search->greeting, verdict->guest, addresses);
    return port_search_choice(search->greeting, true) != NULL;
}

/* Returns the look that the search is waiting for. That is the one at cloud-init's progress while
 * the keys may yet be replaced, and after that the one at the keys. */
static Look latest_look(KeySearch *search, const Verdict *verdict)
{
    if (is_looking_at(search, TOPIC_KEY_RENEWAL)) {
        const Look renewal = observer_look(search->observer, TOPIC_KEY_RENEWAL, search->earliest);
        const bool is_pending = error_is(renewal.error, REASON_CLOUD_INIT_RUNNING);

        if (!renewal.seen && !(is_pending && server_greets(search, verdict)))
            return renewal;
        look_at(search, TOPIC_HOST_KEYS);
    }
    return observer_look(search->observer, TOPIC_HOST_KEYS, search->earliest);
}

static bool is_worth_waiting_out(const KeySearch *search, const GError *error, bool time_is_up)
{
    if (error_is_refusal(error) || error_is(error, REASON_UNSUPPORTED))
        return false;
    if (search->request->host_keys == GUESTIP_HOST_KEYS_REQUIRED ||
        error_is(error, REASON_CLOUD_INIT_RUNNING))
        return true;

    /* A server that greets has made its keys already, so it keeps them somewhere else. */
    if (error_is(error, REASON_NO_HOST_KEYS) && search->request->ssh)
        return false;
    return !time_is_up && !request_is_one_look(search->request) &&
           !timer_await(search->recheck, search->grace_ends_at);
}

KeyStatus key_search_advance(KeySearch *search, const Verdict *verdict, bool time_is_up)
{
    if (!search->is_offered) {
        set_cause(search, message_new("guestip reads them through QEMU's guest agent, which this "
                                      "hypervisor does not have."));
        return KEYS_UNAVAILABLE;
    }
    if (search->keys || search->has_given_up)
        return search->keys ? KEYS_KNOWN : KEYS_UNAVAILABLE;
    if (!search->subscriber.topics)
        begin(search);

    const Look look = latest_look(search, verdict);
    if (look.seen) {
        search->keys = g_strdupv(look.seen->host_keys);
        stop_looking(search);
        return KEYS_KNOWN;
    }

    set_cause(search, look.error ? error_to_message(look.error)
                                 : message_new("The guest agent has yet to give them."));
    if (!look.error || (search->greeting && port_search_is_starting(search->greeting)))
        return KEYS_BEING_READ;
    if (is_worth_waiting_out(search, look.error, time_is_up))
        return KEYS_AWAITED;

    search->has_given_up = true;
    stop_looking(search);
    return KEYS_UNAVAILABLE;
}

char *const *key_search_keys(const KeySearch *search)
{
    return search->keys;
}

Message *key_search_explain(const KeySearch *search)
{
    return message_copy(search->cause);
}
