/* What the engine asks of a hypervisor's back end.
 *
 * A back end says what it saw, and knows no rule or deadline. Its entries run on the engine's loop
 * and never block. One that is given a task takes over that reference and completes it exactly
 * once, on the loop: with the value named, or with a REASON_ERROR or PASSING_ERROR. The engine
 * decides what ends a wait. It never cancels a task, since the server would work on regardless, so
 * give each request a time limit where you can. It never calls a back end from inside a task's
 * completion or a listener, so you may complete and notify from anywhere. */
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

/* Each back end defines these two for itself. */
typedef struct Connection Connection;
typedef struct Vm Vm;

enum {
    N_SETTINGS = GUESTIP_SETTING_VSPHERE_PASSWORD + 1
};

/* What the user set on the client. A value is never empty; all but passwords are trimmed, and the
 * fingerprint is 64 lower-case hex digits. */
typedef struct {
    char *values[N_SETTINGS]; /* by GuestipSetting; NULL if unset */
    Credentials environment[N_VARIABLE_FAMILIES];
    bool insecure;
    GuestipLibvirtEvents libvirt_events;
} Settings;

/* It outlives the connection that is opened on it. */
typedef struct {
    const char *uri; /* NULL for libvirt's default */
    const Settings *settings;
    Loop *loop;

    /* To call when a VM may have appeared, started or been renamed, so that searches run again. */
    void (*inventory_changed)(void *data);
    void *data;
} Endpoint;

typedef struct {
    /* Something may have changed: those topics are looked at now, and often for a while. A look
     * that is under way is followed by another. */
    void (*changed)(void *data, TopicSet topics);

    /* The guest has begun another boot: all that was seen is discarded, looks under way too. */
    void (*rebooted)(void *data);

    /* An answer from one of this VM's NICs, whether or not to the latest question. */
    void (*answered)(void *data, const Answer *answer);
    void *data;

    /* Kept up to date: true while no agent answers, so that the other sources matter. */
    bool needs_candidates;

    /* Kept up to date: false while only single looks are wanted, which leave no time to listen. */
    bool keeps_looking;

    /* Kept up to date: whether an alias, such as "eth0:1", must be reported under its own name. */
    bool wants_alias_names;
} VmListener;

/* The pause after a look, in milliseconds: short while the VM is changing, and growing while it is
 * not. A topic that a back end leaves at zero is one that it cannot tell. */
typedef struct {
    int shortest;
    int longest;
} PollInterval;

typedef struct {
    PollInterval poll_interval[N_TOPICS];

    /* Optional, in milliseconds: how long after a change TOPIC_AGENT keeps its shortest pause, and
     * the least pause between the finds for one target. */
    int agent_fast_poll_ms;
    int find_pause_ms;

    /* A VM has one look at AGENT_TOPICS under way at most, and its pacing group this many. Guests
     * that answer go first. Zero is no limit for the group. */
    unsigned max_agent_calls;

    /* A look at TOPIC_AGENT costs no server anything, so thousands of VMs need not slow it much. */
    bool agent_looks_are_cheap;

    bool has_tags;           /* find() gives each VM's tags */
    bool unnamed_interfaces; /* the guest's interface names are never known */
    bool marks_tentative;    /* its agent tells which IPv6 addresses are still being checked */

    /* Optional: text that is the same for the spellings of a URI that lead to one place, so that
     * they share a Connection, its VMs and its pacing. NULL if open() will refuse the URI. */
    char *(*normalize_uri)(const char *uri, const Settings *settings);

    /* Checks the URI and the settings, and makes no contact. A Connection lasts as long as the
     * client: it connects when first used, and again whenever it has been cut off. */
    Connection *(*open)(const Endpoint *endpoint, GError **error);

    /* Gives a FindResult: the VMs with that id, else that UUID, else that name, else those whose
     * names match the pattern, templates left out. None, or several of one name, is no error here.
     * A REASON_UNREACHABLE ends a wait that has had no answer yet; as a PASSING_ERROR it does not.
     * A socket on which nothing listens is REASON_NOT_RUNNING. */
    void (*find)(Connection *connection, const char *text, GTask *task);

    /* Starts to follow a VM, so that no change falls before the first look. There is one Vm at a
     * time for an id, however many waits want it. The listener outlives it. */
    Vm *(*attach)(Connection *connection, const FoundVm *found, const VmListener *listener);

    /* Optional: the name of the VM's pacing group, now. By default a connection is one group. */
    const char *(*pacing_group)(const Vm *vm);

    /* Gives an Observation. TOPIC_MACHINE comes first, and the others only while that says
     * running. One look at a topic is under way at most. Errors of note:
     *   REASON_NO_SUCH_VM         the VM no longer exists
     *   REASON_NOT_RUNNING        from another topic: the machine is looked at again
     *   REASON_AGENT_SILENT       no answer now: not started, hung, frozen or rebooting
     *   REASON_NO_SOURCE          this source can never report on this VM, and why
     *   REASON_UNSUPPORTED        routes or cloud-init can never be told, and why
     *   REASON_CLOUD_INIT_RUNNING, _FAILED; an observation of that topic means "finished"
     *   REASON_NO_HOST_KEYS       the guest has no public host key, so far */
    void (*look)(Vm *vm, Topic topic, GTask *task);

    /* Optional: asks the guest to show one address, and says how. Answers go to the listener, but
     * never from inside this call. With this entry, a look's validities for the sources outside the
     * guest are only what stands if the guest cannot be asked. */
    AskedBy (*ask)(Vm *vm, const Question *question);

    /* Optional: has the hypervisor's host connect to a TCP port of the guest. Returns a socket that
     * the caller closes, or -1 if that host cannot be made to. The first byte to read is 0 or an
     * errno, and the server's first lines follow if wants_greeting. If the socket ends before that
     * byte, the host was cut off. */
    int (*relay)(Vm *vm, const Address *address, uint16_t port, bool wants_greeting);

    /* Optional: a command that joins its standard input and output to that port, through the
     * hypervisor's host; NULL if there is none. */
    char **(*tunnel_command)(Vm *vm, const Address *address, uint16_t port);

    /* Frees the Vm. Looks are under way only if the client is closing: complete them with any
     * error. */
    void (*detach)(Vm *vm);

    /* After every Vm is detached: fails the finds under way, logs out, frees the connection and
     * gives true, all within 150 ms. Nothing may touch the Loop after that. */
    void (*close)(Connection *connection, GTask *task);
} Backend;

/* Each of these is in a module of its own. */
extern const Backend libvirt_backend;
extern const Backend proxmox_backend;
extern const Backend qga_backend;
extern const Backend vsphere_backend;

TopicSet backend_topics(const Backend *backend);

/* These complete a task and drop its reference, taking over the value or the error. */
void task_give_find_result(GTask *task, FindResult *found);
void task_give_observation(GTask *task, Observation *observation);
