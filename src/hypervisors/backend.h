/* The contract between the engine and a back end, which is the code for one kind of hypervisor.
 *
 * A back end reports what it sees. It knows nothing of the user's rules or deadlines, since the
 * engine decides when to look and when a wait is over. The engine calls it in this order:
 *
 *     open()      once for each hypervisor, and gives a Connection
 *     find()      turns a name, an id or a pattern into VMs
 *     attach()    once for each VM that is waited for, and gives a Vm
 *     look()      again and again, each time at one topic, such as the VM's state or its leases
 *     detach()    when no wait needs the VM any more
 *     close()     when the client is freed
 *
 * To write a back end, fill in a Backend table. qga/backend.c is the shortest example.
 *
 * Threads: every entry runs on the engine's loop, and must not block.
 *
 * Tasks: an entry that is given a GTask takes over that reference. It completes the task exactly
 * once, on the loop, with the value that its comment names or with an error. Use a REASON_ERROR, or
 * a PASSING_ERROR for trouble that should never end a wait (see util/reason.h). The engine never
 * cancels a task, since the server would go on working regardless, so give each request a time
 * limit where you can.
 *
 * Re-entry: the engine never calls a back end from inside a task's completion or a listener's
 * callback. So you may complete a task, or call the listener, from anywhere. */
#pragma once

#include "core/observation.h"
#include "core/proof.h"
#include "hypervisors/credentials.h"
#include "hypervisors/find-result.h"
#include "loop/loop.h"
#include "loop/task.h"
#include "util/reason.h"

#include <gio/gio.h>
#include <guestip.h>

/* Each back end defines these two structures for itself. The engine only passes them around. */
typedef struct Connection Connection;
typedef struct Vm Vm;

enum {
    N_SETTINGS = GUESTIP_SETTING_VSPHERE_PASSWORD + 1
};

/* What the user has set on the client. A value is never empty. All values but passwords are
 * trimmed, and a fingerprint is 64 lower-case hex digits. */
typedef struct {
    char *values[N_SETTINGS];                     /* indexed by GuestipSetting; NULL if unset */
    Credentials environment[N_VARIABLE_FAMILIES]; /* see credentials.h */
    bool insecure;                                /* do not check the server's certificate */
    GuestipLibvirtEvents libvirt_events;
} Settings;

/* What a back end needs in order to open a connection. It outlives that connection. */
typedef struct {
    const char *uri; /* NULL for libvirt's default */
    const Settings *settings;
    Loop *loop;

    /* Call this with data when a VM may have appeared, started or been renamed. The engine then
     * repeats find() for the targets that it is still looking for. */
    void (*inventory_changed)(void *data);
    void *data;
} Endpoint;

/* How a back end tells the engine of events on one VM. A back end that has no events need not call
 * it at all, since the engine also polls. */
typedef struct {
    /* Call this when those topics may have changed. The engine looks at them now, and then often
     * for a while. If a look is already under way, another follows it. */
    void (*changed)(void *data, TopicSet topics);

    /* Call this when the guest begins another boot. The engine discards all that it has seen of the
     * guest, including the results of looks that are still under way. */
    void (*rebooted)(void *data);

    /* Call this with each answer to ask() from one of the VM's NICs, even a late one. */
    void (*answered)(void *data, const Answer *answer);
    void *data;

    /* The engine keeps the flags below up to date. A back end may read them to save work. */

    /* No agent answers, so the engine needs candidates: addresses that the guest may have,
     * according to its leases, its frames or the host's neighbour table. */
    bool needs_candidates;

    /* Some wait goes on after its first looks. If none does, as with `guestip get`, there is no
     * time to listen for the guest's frames. */
    bool keeps_looking;

    /* Some request names an alias, such as "eth0:1", so aliases must keep their own names. */
    bool wants_alias_names;
} VmListener;

/* The bounds of the pause between two looks at a topic, in milliseconds. The pause is shortest just
 * after the VM has changed, and grows while it stays the same. */
typedef struct {
    int shortest;
    int longest;
} PollInterval;

typedef struct {
    /* The engine never looks at a topic whose interval is left at zero. */
    PollInterval poll_interval[N_TOPICS];

    /* Optional: for how long after a change TOPIC_AGENT keeps its shortest pause. */
    int agent_fast_poll_ms;

    /* Optional: the shortest pause between two calls of find() for one target. */
    int find_pause_ms;

    /* How many looks at AGENT_TOPICS may be under way at once in a pacing group (see pacing_group
     * below), or 0 for no limit. One VM never has more than one such look under way. */
    unsigned max_agent_calls;

    /* Set this if a look at TOPIC_AGENT puts no load on any server. The engine then slows those
     * looks less when it waits for thousands of VMs. */
    bool agent_looks_are_cheap;

    bool has_tags;           /* find() fills in each VM's tags */
    bool unnamed_interfaces; /* the names of the guest's interfaces are never known */
    bool marks_tentative;    /* TOPIC_AGENT marks IPv6 addresses that are still tentative */

    /* Optional: returns new text that is the same for all spellings of a URI that lead to one
     * hypervisor, so that they share a Connection. Returns NULL if open() will refuse the URI. */
    char *(*normalize_uri)(const char *uri, const Settings *settings);

    /* Checks the URI and the settings, but does not contact the hypervisor. A Connection lasts as
     * long as the client. It connects when it is first used, and again after being cut off. */
    Connection *(*open)(const Endpoint *endpoint, GError **error);

    /* Completes the task with a FindResult. Take text as an id first, then as a UUID, then as a
     * name, and last as a pattern of names, which leaves out templates. It is no error here to find
     * no VM, or several of one name.
     *
     * REASON_UNREACHABLE ends a wait if the hypervisor has never answered it, unless the error is a
     * PASSING_ERROR. For a VM's own socket on which nothing listens, use REASON_NOT_RUNNING. */
    void (*find)(Connection *connection, const char *text, GTask *task);

    /* Starts to watch a VM for events. This comes before the first look, so that no change can fall
     * between the two. There is one Vm at a time for an id, however many waits need it. The
     * listener outlives the Vm, but found does not. */
    Vm *(*attach)(Connection *connection, const FoundVm *found, const VmListener *listener);

    /* Optional: returns the name of the VM's present pacing group. That is a set of VMs whose agent
     * calls tie up the same server, such as a Proxmox node. Without this entry, all the VMs of a
     * connection are one group. */
    const char *(*pacing_group)(const Vm *vm);

    /* Completes the task with an Observation of one topic. The engine looks at TOPIC_MACHINE first,
     * and at the other topics only while the VM is running. It never has two looks at one topic of
     * a VM under way. These errors have a meaning of their own:
     *
     *   REASON_NO_SUCH_VM           The VM no longer exists.
     *   REASON_NOT_RUNNING          The VM has stopped. The engine looks at TOPIC_MACHINE again.
     *   REASON_AGENT_SILENT         The agent is not started, hangs, is frozen or is rebooting.
     *   REASON_NO_SOURCE            This source of addresses can never report on this VM.
     *   REASON_UNSUPPORTED          This topic, such as the routes, can never be read here.
     *   REASON_CLOUD_INIT_RUNNING   cloud-init has not finished. An observation means it has.
     *   REASON_CLOUD_INIT_FAILED    cloud-init has finished with errors.
     *   REASON_NO_HOST_KEYS         The guest has no public SSH host key so far. */
    void (*look)(Vm *vm, Topic topic, GTask *task);

    /* Optional: asks the guest over the network whether it holds an address (see core/proof.h), and
     * returns how the question was sent. Answers go to the listener, but never from inside this
     * call. With this entry, the answers decide whether a candidate counts. The validity that
     * look() gave the candidate then applies only if the guest cannot be asked. */
    AskedBy (*ask)(Vm *vm, const Question *question);

    /* Optional: has the hypervisor's host connect to a TCP port of the guest, for a guest that this
     * host cannot reach. Returns a socket that the caller closes, or -1 if that is not possible.
     *
     * The first byte to read is 0 if the connection was accepted, and otherwise an errno. With
     * wants_greeting, the server's first lines follow. If the socket ends before the first byte,
     * the connection to the hypervisor's host was lost. */
    int (*relay)(Vm *vm, const Address *address, uint16_t port, bool wants_greeting);

    /* Optional: returns a new command line that joins its standard input and output to that port
     * through the hypervisor's host, or NULL if there is none. */
    char **(*tunnel_command)(Vm *vm, const Address *address, uint16_t port);

    /* Frees the Vm. Looks can still be under way only if the client is closing. Complete those with
     * any error. */
    void (*detach)(Vm *vm);

    /* Fails the finds that are under way, logs out, frees the connection and completes the task
     * with true. That may take 150 ms, and longer only to log out of a distant server. Every Vm has
     * been detached by then. Nothing may use the Loop once the task is complete. */
    void (*close)(Connection *connection, GTask *task);
} Backend;

/* Each of these tables is in a module of its own, which is loaded when a URI first needs it. */
extern const Backend libvirt_backend;
extern const Backend proxmox_backend;
extern const Backend qga_backend;
extern const Backend vsphere_backend;

/* Returns the topics that the back end can look at. */
TopicSet backend_topics(const Backend *backend);

/* These complete a task as those of loop/task.h do, and take over the value. */
void task_give_find_result(GTask *task, FindResult *found);
void task_give_observation(GTask *task, Observation *observation);
