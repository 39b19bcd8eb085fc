/* A monitor keeps looking at one VM for all who subscribe, and holds the latest of each topic. */
#pragma once

#include "core/evidence.h"
#include "engine/engine.h"

/* How long an agent gets to answer one look before it counts as silent. */
enum {
    AGENT_TIMEOUT_S = 3
};

typedef struct VmObserver VmObserver;

/* Looks are numbered as they start, so a subscriber can tell which began after some moment. */
typedef uint64_t LookNumber;

/* It lives inside its owner. The callback must not call the monitor. */
typedef struct {
    TopicSet topics;
    void (*looked)(void *data, Topic topic, bool changed);
    void *data;
    bool keeps_looking;     /* after the first answers */
    bool wants_alias_names; /* such as "eth0:1" */
    bool wants_ipv6;
} Subscriber;

/* Looks at the subscriber's topics now, and from now on. */
VmObserver *observer_subscribe(Hypervisor *hypervisor, const FoundVm *vm, Subscriber *subscriber);

/* The same for a monitor that one has already. Gives the least look_number of the looks that
 * follow. */
LookNumber observer_add_subscriber(VmObserver *observer, Subscriber *subscriber);
void observer_unsubscribe(VmObserver *observer, Subscriber *subscriber);

/* Has these topics looked at again soon, and gives the least look_number that those looks will
 * have. */
LookNumber observer_refresh(VmObserver *observer, TopicSet topics);

/* The latest look at a topic, if it began no earlier than that look_number; else an empty one. */
Look observer_look(const VmObserver *observer, Topic topic, LookNumber earliest);

/* Whether the guest is being asked for its addresses, as it is after each refresh, and may yet
 * answer for a better one. */
bool observer_is_proving(const VmObserver *observer);

/* Whether it is too soon to say that the guest answers for none of its candidates. */
bool observer_awaits_answers(const VmObserver *observer);

/* Whether the VM stands in line for an agent call. */
bool observer_agent_call_is_queued(const VmObserver *observer);

/* Whether an agent call is still under way that has been given up on. */
bool observer_agent_is_overdue(const VmObserver *observer);

/* The back end's entries of those names; -1 and NULL if it has none. */
int observer_relay(const VmObserver *observer, const Address *address, uint16_t port,
                   bool wants_greeting);
char **observer_tunnel_command(const VmObserver *observer, const Address *address, uint16_t port);

/* Rises each time that the VM is seen to stop or reboot. */
unsigned observer_boot_count(const VmObserver *observer);

/* For the engine, as it closes. */
void observer_close(VmObserver *observer);
void observer_free(void *data);
