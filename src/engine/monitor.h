/* A monitor keeps looking at one VM for all who subscribe, and holds the latest of each topic. */
#pragma once

#include "core/evidence.h"
#include "engine/engine.h"

/* How long an agent gets to answer one look before it counts as silent. */
enum {
    AGENT_PATIENCE_S = 3
};

typedef struct Monitor Monitor;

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
Monitor *monitor_subscribe(Hypervisor *host, const FoundVm *vm, Subscriber *subscriber);

/* The same for a monitor that one has already. Gives the least look_number of the looks that
 * follow. */
LookNumber monitor_add_subscriber(Monitor *monitor, Subscriber *subscriber);
void monitor_unsubscribe(Monitor *monitor, Subscriber *subscriber);

/* Has these topics looked at again soon, and gives the least look_number that those looks will
 * have. */
LookNumber monitor_refresh(Monitor *monitor, TopicSet topics);

/* The latest look at a topic, if it began no earlier than that look_number; else an empty one. */
Look monitor_look(const Monitor *monitor, Topic topic, LookNumber earliest);

/* Whether the guest is being asked for its addresses, as it is after each refresh, and may yet
 * answer for a better one. */
bool monitor_is_proving(const Monitor *monitor);

/* Whether it is too soon to say that the guest answers for none of its candidates. */
bool monitor_awaits_answers(const Monitor *monitor);

/* Whether the VM stands in line for an agent call. */
bool monitor_awaits_turn(const Monitor *monitor);

/* Whether an agent call is still under way that has been given up on. */
bool monitor_agent_is_overdue(const Monitor *monitor);

/* The back end's entries of those names; -1 and NULL if it has none. */
int monitor_relay(const Monitor *monitor, const Address *address, uint16_t port,
                  bool wants_greeting);
char **monitor_tunnel_command(const Monitor *monitor, const Address *address, uint16_t port);

/* Rises each time that the VM is seen to stop or reboot. */
unsigned monitor_boot_count(const Monitor *monitor);

/* For the engine, as it closes. */
void monitor_close(Monitor *monitor);
void monitor_free(void *data);
