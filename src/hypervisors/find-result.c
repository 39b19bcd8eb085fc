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

Found *found_new(void)
{
    Found *found = g_new0(Found, 1);
    found->vms = g_ptr_array_new_with_free_func(found_vm_free);
    return found;
}

FoundVm *found_add(Found *found, const char *id, const char *name, bool off)
{
    FoundVm *vm = g_new0(FoundVm, 1);
    vm->id = g_strdup(id);
    vm->name = g_utf8_make_valid(name, -1);
    vm->off = off;
    g_ptr_array_add(found->vms, vm);
    return vm;
}

void found_free(void *data)
{
    Found *found = data;
    g_ptr_array_unref(found->vms);
    g_free(found->note);
    g_free(found);
}
