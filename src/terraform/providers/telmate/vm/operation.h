/* The life cycle of a VM, apart from its schema. The schema supplies its table and a Dialect. */
#pragma once

#include "terraform/providers/telmate/vm/server-vm.h"
#include "terraform/providers/telmate/vm/mapping.h"

/* The table has this row, which the life cycle fills in and checks. */
#define SMBIOS_UUID_ROW \
    { \
        "smbios_uuid", &tf_string, TF_COMPUTED | TF_KEEPS_STATE, \
            .doc = "Tells this VM from a later one with the same id, which is never touched." \
    }

typedef struct {
    int64_t id;       /* 0: by name */
    const char *name; /* with no id either, the VM is no clone */
    const char *path; /* of the attribute that names it */
    bool full;
} CloneSource;

/* All that a resource says besides the settings of its VM. Strings belong to the value. */
typedef struct {
    int64_t id; /* 0: any that is free */
    const char *id_path;
    const char *node;
    const char *node_path;
    CloneSource source;

    bool adopts; /* a VM that has the id already is taken over */
    bool may_restart;
    const char *restart_path; /* of the attribute that allows it */

    /* Those of 0 seconds stay within the limit that is running. */
    TimeLimit create, read, update, delete;
    TimeLimit shutdown, restart; /* how long the guest is given */
} Policy;

typedef struct {
    /* current_node is NULL unless the VM exists. */
    Policy (*policy)(const TfValue *value, const char *current_node);
    /* The id in a state, or 0. */
    int64_t (*id)(const TfValue *state);
    void (*set_identity)(TfValue *state, const Guest *guest);
    /* These add what the table cannot say. mapping->options, in describe, is NULL or what the VM
     * has or will start with. */
    void (*describe)(const Mapping *mapping, const TfValue *value);
    void (*read)(const Mapping *mapping, TfValue *state);
} Dialect;

/* One call's work on one VM. */
typedef struct {
    Job job;
    const Dialect *dialect;
    Policy policy;
    TfValue *policy_source; /* a copy, since the state changes under the policy's strings */
    Guest *guest;
    bool is_new;
    bool started;         /* by this call, so the guest is booting */
    bool restart_pending; /* the policy withheld one */
} Life;

/* The resource's data is its Dialect. */
Life *life_new(TfCall *call);
void life_free(Life *life);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Life, life_free)

/* These leave the VM's settings in the state, and life->guest as it is now. */
bool life_create(Life *life, GError **error);
bool life_update(Life *life, GError **error);
/* If the VM is gone it says so to the plugin library, and leaves life->guest NULL. */
bool life_refresh(Life *life, GError **error);
bool life_restart(Life *life, GError **error);

/* Handlers, whole or to be called from a schema's own. */
bool vm_validate(TfCall *call, GError **error);
bool vm_plan(TfCall *call, GError **error);
bool vm_delete(TfCall *call, GError **error);
bool vm_roll_back(TfCall *call, GError **error);

/* 0 if text, which may be NULL, is no VM's id. */
int64_t vm_id_parse(const char *text);

/* value is a configuration, a plan or a state; options are as for Dialect.describe. */
Spec *vm_describe(TfCall *call, const TfValue *value, const Texts *options);

/* Between the files of the life cycle. */

/* Finds and reads the VM to clone. */
Guest *source_find(Job *job, const Policy *policy, GError **error);
/* Makes life->guest, from nothing or from source, and records it in the state. */
bool life_give_birth(Life *life, const Spec *wanted, Guest *source, GError **error);
/* Whether the state is of a VM that was never seen to be ours, and guest is somebody else's. */
bool state_claims_another(const TfValue *state, const Guest *guest);
bool state_is_unconfirmed(const TfValue *state);

/* Makes the changes. wanted has the whole of any device that turns out to be missing. */
bool life_apply(Life *life, const Spec *wanted, const Spec *changes, GError **error);
/* Appends the names and values of the options that the changes alter; *allocates says whether a
 * volume is to be made. */
void print_changes(const Spec *wanted, const Spec *changes, const Texts *options, bool explicit,
                   GPtrArray *parameters, bool *allocates);
/* Stops a running VM, giving its guest that long. */
bool life_shut_down(Life *life, TimeLimit grace, GError **error);
bool life_start(Life *life, GError **error);
/* Lays error at the attribute that it is about, if that can be told. Returns false. */
bool life_blame(Life *life, const Spec *changes, const GError *error);
