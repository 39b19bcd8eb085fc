/* The VMs that a back end finds for a name, an id or a pattern. */
#include "hypervisors/find-result.h"

Labels labels_copy(const Labels *labels)
{
    return (Labels){ g_strdupv(labels->tags), g_strdup(labels->pool), g_strdup(labels->node) };
}

void labels_clear(Labels *labels)
{
    g_clear_pointer(&labels->tags, g_strfreev);
    g_clear_pointer(&labels->pool, g_free);
    g_clear_pointer(&labels->node, g_free);
}

static void found_vm_free(void *data)
{
    FoundVm *vm = data;
    g_free(vm->id);
    g_free(vm->name);
    labels_clear(&vm->labels);
    g_free(vm);
}

FindResult *find_result_new(void)
{
    FindResult *found = g_new0(FindResult, 1);
    found->vms = g_ptr_array_new_with_free_func(found_vm_free);
    return found;
}

FoundVm *find_result_add_vm(FindResult *found, const char *id, const char *name, bool off)
{
    FoundVm *vm = g_new0(FoundVm, 1);
    vm->id = g_strdup(id);
    vm->name = g_utf8_make_valid(name, -1);
    vm->off = off;
    g_ptr_array_add(found->vms, vm);
    return vm;
}

void find_result_free(void *data)
{
    FindResult *found = data;
    g_ptr_array_unref(found->vms);
    g_free(found->note);
    g_free(found);
}
