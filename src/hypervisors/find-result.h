/* The VMs that a back end finds for a name, an id or a pattern. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The groups that a VM belongs to on its hypervisor. Each member may be NULL. */
typedef struct {
    char **tags;
    char *pool;
    char *node; /* the cluster's node that runs the VM */
} Labels;

Labels labels_copy(const Labels *labels);
void labels_clear(Labels *labels);

typedef struct {
    char *id; /* unique on this connection, and the same for as long as the VM exists */
    char *name;
    bool off; /* true only if the VM is certainly not running */
    Labels labels;
} FoundVm;

typedef struct {
    GPtrArray *vms;  /* of FoundVm */
    bool by_pattern; /* no VM has the text as its id or name, so it was taken as a pattern */
    char *note; /* NULL, or sentences on why VMs may be missing, such as a lack of privileges */
} FindResult;

FindResult *find_result_new(void);

/* Copies id and name, and repairs bad UTF-8 in the name. The caller may then fill in the labels. */
FoundVm *find_result_add_vm(FindResult *found, const char *id, const char *name, bool off);

void find_result_free(void *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FindResult, find_result_free)
