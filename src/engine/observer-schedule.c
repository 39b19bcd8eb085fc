/* When an observer takes its next look at each topic.
 *
 * Events come first: when the back end says that something may have changed, the look starts at
 * once. Polling covers what has no event. It is quick during a boot, and cheap in a long wait. */
#include "engine/observer-private.h"

enum {
    /* The pause between looks is the time since the VM last changed, divided by this. So a change
     * is seen late by about half a percent of the time for which it was awaited. */
    QUIET_DIVISOR = 100,

    /* Each observed VM adds this to the shortest pause, which keeps the looks at one topic below
     * 10,000 a second in all. */
    PAUSE_PER_VM_US = 100,

    /* Looks that cost no server anything may go up to 50,000 a second, but only as far as is needed
     * to keep their pause within CHEAP_CROWDED_PAUSE_MS. */
    CHEAP_PAUSE_PER_VM_US = 20,
    CHEAP_CROWDED_PAUSE_MS = 200,

    /* The shortest pause while the hypervisor cannot be reached. */
    RECONNECT_PAUSE_MS = 250,
};

/* Returns the shortest pause that the number of observed VMs allows. */
static int64_t pause_for_crowding(const TopicPoller *poller)
{
    const Hypervisor *hypervisor = poller->observer->hypervisor;
    const int64_t n_observers = (int64_t)hypervisor->engine->n_observers;
    const int64_t pause = n_observers * PAUSE_PER_VM_US;

    if (poller->topic != TOPIC_AGENT || !hypervisor->backend->agent_looks_are_cheap)
        return pause;
    return CLAMP(MILLISECONDS(CHEAP_CROWDED_PAUSE_MS), n_observers * CHEAP_PAUSE_PER_VM_US, pause);
}

int64_t observer_pause_after_look(const TopicPoller *poller)
{
    const VmObserver *observer = poller->observer;
    const PollInterval *poll_interval =
        &observer->hypervisor->backend->poll_interval[poller->topic];
    const int fast_poll_ms =
        poller->topic == TOPIC_AGENT ? observer->hypervisor->backend->agent_fast_poll_ms : 0;
    const int64_t quiet =
        loop_now(observer->loop) - observer->changed_at - MILLISECONDS(fast_poll_ms);

    int64_t pause = CLAMP(quiet / QUIET_DIVISOR, MILLISECONDS(poll_interval->shortest),
                          MILLISECONDS(poll_interval->longest));
    if (error_reason(poller->look.error) == REASON_UNREACHABLE)
        pause = MAX(pause, MILLISECONDS(RECONNECT_PAUSE_MS));
    return MAX(pause, pause_for_crowding(poller));
}

void observer_look_soon(VmObserver *observer, TopicSet topics)
{
    for (int topic = 0; topic < N_TOPICS; topic++) {
        TopicPoller *poller = &observer->pollers[topic];
        if (!(topics & TOPIC_BIT(topic)) || !poller_is_active(poller))
            continue;

        poller->urgent = true;
        if (poller->state == POLLER_IDLE)
            timer_start_within(&poller->timer, 0);
    }
}

void observer_note_change(VmObserver *observer)
{
    observer->changed_at = loop_now(observer->loop);

    for (int topic = 0; topic < N_TOPICS; topic++) {
        TopicPoller *poller = &observer->pollers[topic];
        if (timer_is_running(&poller->timer))
            timer_start_within(&poller->timer, observer_pause_after_look(poller));
    }
}
