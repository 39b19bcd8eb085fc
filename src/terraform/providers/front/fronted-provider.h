/* What the front knows of one provider of upstream provider. Each has its files in providers/. */
#pragma once

#include "terraform/providers/front/additions.h"
#include "terraform/providers/front/hypervisor-access.h"
#include "terraform/wait/conditions.h"
#include "terraform/wait/ready.h"

/* What a VM's own settings say about its wait. */
typedef struct {
    const char *vm; /* its id at the hypervisor */
    bool is_off;
    const char *why_not_asked; /* NULL, or the setting that rules out a wait */
    uint64_t timeout_ms;
    bool timeout_is_error; /* It always is if there are rules. */
    /* The state does not tell whether anything can report addresses, so it is no fault if nothing
     * can. */
    bool may_lack_source;
} WaitSettings;

/* A VM resource. The values that its functions are given are whole states. */
typedef struct {
    /* Its name, and the table of what the front adds to it. */
    TfResource added;
    const char *nics;    /* the path of its list of NICs */
    const char *nic_mac; /* the name of the MAC in a NIC; NULL if a VM's id is never used again */
    /* Lists that end with NULL: */
    const char *const *needs;   /* further paths that its schema must have */
    const char *const *outputs; /* its own attributes that hold addresses, where it has them */
    /* Patterns for the attributes whose change neither restarts the VM nor bears on its addresses.
     * A change to any other is followed by a wait. */
    const char *const *unrelated_to_addresses;
    bool lacks_host_keys; /* nothing can read files in such a guest */

    /* Optional. Switches off the upstream provider's own wait in the values that it is about to
     * get, and tells whether that was possible. `schema_tree` is that of the resource's schema. A
     * read has only `wanted`, and a create has a NULL `prior`. */
    bool (*switch_off)(const TfValue *schema_tree, bool is_create, TfValue *prior, TfValue *wanted);
    /* Undoes that in its reply. `original` is `wanted` as it was before. */
    void (*switch_back)(const TfValue *original, TfValue *state);
    /* Optional. The summary of the warning that it gives when its own wait fails. */
    const char *wait_warning;
    /* Optional. For a create in which switch_off() is not possible: the attribute with which the
     * VM can be created off and started by an update, or NULL. */
    const char *(*power_attribute)(const TfValue *planned);

    WaitSettings (*read_settings)(const TfValue *state);
    /* Calls vm_wait_add_nic() for each NIC, and sets *needed if there is anything to wait for. */
    bool (*add_conditions)(const TfValue *state, VmWait *wait, bool *needed, GError **error);
    /* Optional. Sets the outputs, once the results are set. result is NULL if nothing was asked. */
    void (*store_outputs)(TfValue *state, const GuestipResult *result);
    /* Optional. Follows a wait that has succeeded. */
    void (*after_wait)(const HypervisorAccess *hypervisor, TfValue *state,
                       GCancellable *cancellable);
} FrontedResource;

typedef struct {
    const char *name;
    const FrontedResource *const *resources; /* the VM first; ends with NULL */
    const TfAttribute *provider_additions;   /* optional */
    HypervisorAccessConfigureFunc configure;
    /* NULL, or an argument whose default depends on the provider's version. Where the block leaves
     * it out, `configure` gets the default that the provider itself reports. */
    const char *version_dependent_argument;
} FrontedProvider;

extern const FrontedProvider bpg_fronted_provider, telmate_fronted_provider,
    libvirt_fronted_provider, vsphere_fronted_provider;

/* Helpers for the providers, from waiting.c. */

/* A wait for that VM, which takes a second best. */
VmWait *hypervisor_access_new_wait(const HypervisorAccess *hypervisor, const char *vm,
                                   GuestipMode mode, uint64_t timeout_ms, GError **error);
