/* Completing a GTask. */
#include "loop/task.h"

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
