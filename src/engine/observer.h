/* Observing one VM on behalf of all the waits that need it.
 *
 * An observer has the back end look at each topic that some subscriber wants, again and again, and
 * keeps the latest look at each. It knows nothing of rules. So a hundred waits for one VM cost the
 * hypervisor no more than one. */
#pragma once

#include "core/evidence.h"
#include "engine/engine.h"

/* How long an agent gets to answer before it counts as silent.
 *
 * The call itself goes on: libvirt's calls cannot be cancelled, and a Proxmox worker stays busy
 * after its client has gone. So the VM gets no other agent call until that one ends, even for a
 * later wait. */
enum {
    AGENT_TIMEOUT_S = 3
};

typedef struct VmObserver VmObserver;

/* An observer numbers its looks as they start. By remembering a number, a subscriber can ignore
 * looks that began before some moment, so that a late answer cannot pass for a fresh one. */
typedef uint64_t LookNumber;

/* An interest in some topics. It is embedded in its owner. */
typedef struct {
    TopicSet topics;
    /* Called after each look at one of those topics. It may read the observer's looks, but must not
     * subscribe, unsubscribe or refresh. */
    void (*looked)(void *data, Topic topic, bool changed);
    void *data;
    bool keeps_looking;     /* see the flag of this name in VmListener */
    bool wants_alias_names; /* likewise */
    bool wants_ipv6;
} Subscriber;

/* Subscribes to the VM's observer, which is made if there is none yet. The subscriber's topics are
 * looked at now, and from then on. */
VmObserver *observer_subscribe(Hypervisor *hypervisor, const FoundVm *vm, Subscriber *subscriber);

/* Adds another subscriber to an observer that the caller already has. Returns the number that the
 * next look will have. */
LookNumber observer_add_subscriber(VmObserver *observer, Subscriber *subscriber);

/* The observer frees itself some time after its last subscriber has left. */
void observer_unsubscribe(VmObserver *observer, Subscriber *subscriber);

/* Has these topics looked at again soon, and the guest asked for its addresses anew. Returns the
 * number that the next look will have. */
LookNumber observer_refresh(VmObserver *observer, TopicSet topics);

/* Returns the latest look at a topic, or an empty one if its number is below earliest. The look is
 * borrowed, and is valid until control returns to the loop. */
Look observer_look(const VmObserver *observer, Topic topic, LookNumber earliest);

/* Whether the prover's round is under way, so that the guest may yet answer for a better address.
 * Each refresh starts a round. */
bool observer_is_proving(const VmObserver *observer);

/* Whether it is too soon to say that the guest answers for none of its candidates. */
bool observer_awaits_answers(const VmObserver *observer);

/* Whether the VM's agent call is queued behind those of other VMs. */
bool observer_agent_call_is_queued(const VmObserver *observer);

/* Whether an agent call has timed out, and is still under way. */
bool observer_agent_is_overdue(const VmObserver *observer);

/* These call the back end's relay() and tunnel_command(). They return -1 and NULL if it has
 * none. */
int observer_relay(const VmObserver *observer, const Address *address, uint16_t port,
                   bool wants_greeting);
char **observer_tunnel_command(const VmObserver *observer, const Address *address, uint16_t port);

/* Returns a number that rises each time that the VM is seen to stop or reboot. */
unsigned observer_boot_count(const VmObserver *observer);

/* Returns Observation.packets_sent from the latest answer of the agent. */
uint64_t observer_packets_sent(const VmObserver *observer);

/* These are for the engine, as it shuts down. A look that is under way still refers to a closed
 * observer, so run the loop until it has completed before freeing the observer. */
void observer_close(VmObserver *observer);
void observer_free(void *data);
