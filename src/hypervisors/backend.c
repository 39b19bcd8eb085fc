/* What every back end needs in order to answer the engine. */
#include "hypervisors/backend.h"

#include <fnmatch.h>
#include <string.h>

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

bool text_is_pattern(const char *text)
{
    return strpbrk(text, "*?[") != NULL;
}

bool pattern_matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, 0) == 0;
}

void task_give_found(GTask *task, Found *found)
{
    g_task_return_pointer(task, found, found_free);
    g_object_unref(task);
}

void task_give_observation(GTask *task, Observation *observation)
{
    g_task_return_pointer(task, observation, observation_unref);
    g_object_unref(task);
}

void task_give_true(GTask *task)
{
    g_task_return_boolean(task, true);
    g_object_unref(task);
}

void task_give_error(GTask *task, GError *error)
{
    g_task_return_error(task, error);
    g_object_unref(task);
}

void task_fail(GTask *task, Reason reason, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    task_give_error(task, g_error_new_valist(REASON_ERROR, (int)reason, format, arguments));
    va_end(arguments);
}
