/* Describes an upstream provider to the front: which of its resources are VMs, which of their
 * settings mean a wait, how to switch off the provider's own wait, and where it gets credentials.
 * Each provider that the front knows has its files in upstreams/. */
#pragma once

#include "terraform/providers/front/additions.h"
#include "terraform/providers/front/hypervisor-access.h"
#include "terraform/wait/conditions.h"
#include "terraform/wait/ready.h"

/* What the upstream provider's own attributes of a VM say about its wait. */
typedef struct {
    const char *vm; /* the VM's id at the hypervisor */
    bool is_off;
    /* If a setting rules out a wait, this says so, as in "the agent is not enabled". */
    const char *why_not_asked;
    uint64_t timeout_ms;
    /* Whether a failed wait is an error and not a warning. With rules, it is always an error. */
    bool timeout_is_error;
    /* The state does not show whether anything can report this guest's addresses, as for a clone
     * that may or may not inherit an agent. It is then no failure if nothing can. */
    bool may_lack_source;
} WaitSettings;

/* One of the upstream provider's VM resources. Each value below is a whole state or plan of it. */
typedef struct {
    /* The resource's name, the table of what the front adds to it, and its reference text. */
    TfResource added;
    const char *nics; /* the path of its list of NICs */
    /* The name of the MAC in a NIC, by which a VM is told from a later one with the same id. It is
     * NULL if the hypervisor never uses an id again. */
    const char *nic_mac;
    /* The front serves the resource only if its schema has all of these paths. This list and the
     * next two end with NULL. */
    const char *const *required_paths;
    /* The provider's own attributes that hold addresses. A version may lack some of them. */
    const char *const *outputs;
    /* Glob patterns for the attributes whose change neither restarts the VM nor affects its
     * addresses. A change to any other attribute is followed by a wait. */
    const char *const *unrelated_to_addresses;
    bool lacks_host_keys; /* Such a guest has no agent that could read its files. */

    /* Optional. Edits the values that the upstream provider is about to get, so that it does not
     * wait, and returns false if that is not possible. `wanted` is the plan, or for a read the
     * stored state. `prior` is NULL except in an update. schema-tree.h explains the tree. */
    bool (*switch_off)(const TfValue *schema_tree, bool is_create, TfValue *prior, TfValue *wanted);
    /* Undoes those edits in the state that comes back. `original` is `wanted` before the edits. */
    void (*switch_back)(const TfValue *original, TfValue *state);
    /* Optional. The summary of the warning that the provider gives when its own wait fails. */
    const char *wait_warning;
    /* Optional. If switch_off() is not possible for this create, the VM can perhaps be created off
     * and then started by an update. This gives the bool attribute that does so, or NULL. */
    const char *(*power_attribute)(const TfValue *planned);

    WaitSettings (*read_settings)(const TfValue *state);
    /* Calls vm_wait_add_nic() for each NIC, and adds what the provider's own settings ask for. It
     * sets *needed if the VM has to be waited for even though no NIC has become a condition. */
    bool (*add_conditions)(const TfValue *state, VmWait *wait, bool *needed, GError **error);
    /* Optional. Sets the provider's outputs, after guestip's results have been set. The result is
     * NULL if the hypervisor was not asked, for example because the VM is off. */
    void (*store_outputs)(TfValue *state, const GuestipResult *result);
    /* Optional. Runs after a wait has succeeded, and may change the outputs. */
    void (*after_wait)(const HypervisorAccess *hypervisor, TfValue *state,
                       GCancellable *cancellable);
} FrontedResource;

typedef struct {
    const char *name;   /* as the launcher passes it to front_run() */
    const char *source; /* as users write it in required_providers */
    const char *doc;    /* Markdown, for the reference page */
    /* The resource for VMs comes first, and the list ends with NULL. */
    const FrontedResource *const *resources;
    const TfAttribute *provider_additions; /* what the front adds to the provider's block, if any */
    HypervisorAccessConfigureFunc configure;
    /* Optional. Names an argument of the block whose default depends on the provider's version. If
     * the block leaves it out, `configure` gets the default that the provider itself reports. */
    const char *version_dependent_argument;
} FrontedProvider;

extern const FrontedProvider bpg_fronted_provider, telmate_fronted_provider,
    libvirt_fronted_provider, vsphere_fronted_provider;
/* All of those, followed by NULL. */
extern const FrontedProvider *const fronted_providers[];

/* Gives the provider of that name, or fails. */
const FrontedProvider *fronted_provider_find(const char *name, GError **error);
/* Gives the provider's VM resource of that name, or NULL if the front leaves that type alone. */
const FrontedResource *fronted_provider_find_resource(const FrontedProvider *provider,
                                                      const char *name);
