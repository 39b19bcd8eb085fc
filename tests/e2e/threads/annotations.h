/* Tells ThreadSanitizer what GLib does. The test's build includes this ahead of every source file.
 *
 * The distribution's GLib is not instrumented, and locks with futexes, so TSan would see neither
 * the order that its primitives give nor a race inside its containers. Each wrapper below states
 * only what GLib promises. A primitive that has none shows up as a false report, not as a missed
 * one. */
#pragma once

#include <gio/gio.h>
#include <pthread.h>
#include <sanitizer/tsan_interface.h>

/* What compiled code calls for each access. */
void __tsan_read1(void *address);
void __tsan_write1(void *address);

static inline void *releasing(void *object)
{
    __tsan_release(object);
    return object;
}

static inline void *acquiring(void *object)
{
    __tsan_acquire(object);
    return object;
}

/* Locks */

static inline void annotated_lock(GMutex *mutex)
{
    g_mutex_lock(mutex);
    __tsan_acquire(mutex);
}

static inline void annotated_cond_wait(GCond *cond, GMutex *mutex)
{
    g_cond_wait(cond, releasing(mutex));
    __tsan_acquire(mutex);
}

static inline void annotated_locker_free(GMutexLocker *locker)
{
    g_mutex_unlock(releasing(locker));
}

typedef GMutexLocker AnnotatedLocker;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AnnotatedLocker, annotated_locker_free)

static inline void *annotated_once(GOnce *once, GThreadFunc func, void *argument)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&lock);
    void *value = g_once_impl(once, func, argument);
    pthread_mutex_unlock(&lock);
    return value;
}

#define g_mutex_lock(mutex) annotated_lock(mutex)
#define g_mutex_unlock(mutex) g_mutex_unlock(releasing(mutex))
#define g_cond_wait(cond, mutex) annotated_cond_wait(cond, mutex)
#define g_mutex_locker_new(mutex) acquiring(g_mutex_locker_new(mutex))
#define g_mutex_locker_free annotated_locker_free
#define glib_autoptr_cleanup_GMutexLocker glib_autoptr_cleanup_AnnotatedLocker
#undef g_once
#define g_once annotated_once

/* GLib caches a quark with no lock, since every writer stores the same number. */
#undef G_DEFINE_QUARK
#define G_DEFINE_QUARK(text, name) \
    GQuark name##_quark(void) \
    { \
        return g_quark_from_static_string(#text); \
    }

/* Counted references: the last holder comes after all the others. */

static _Thread_local GDestroyNotify pending_clear G_GNUC_UNUSED;

static inline void annotated_clear(void *box)
{
    pending_clear(acquiring(box));
}

static inline void annotated_box_release(void *box, GDestroyNotify clear)
{
    pending_clear = clear;
    g_atomic_rc_box_release_full(releasing(box), annotated_clear);
}

#define g_atomic_rc_box_release_full annotated_box_release

/* Handing work to another thread */

typedef struct {
    GFunc func;
    void *data;
} AnnotatedPool;

static inline void annotated_pool_run(void *job, void *data)
{
    const AnnotatedPool *pool = data;

    acquiring(job);
    pool->func(job, pool->data);
    releasing(data);
}

static inline void annotated_pool_free(GThreadPool *pool, gboolean immediate, gboolean wait)
{
    void *data = pool->user_data;

    g_thread_pool_free(pool, immediate, wait);
    if (wait)
        acquiring(data);
}

static inline gboolean annotated_dispatch(GSource *source, GSourceFunc callback, void *data)
{
    acquiring(source);
    return callback(data);
}

static inline GSource *annotated_idle_source_new(void)
{
    static GSourceFuncs funcs = { .dispatch = annotated_dispatch };
    GSource *source = g_source_new(&funcs, sizeof(GSource));

    g_source_set_priority(source, G_PRIORITY_DEFAULT_IDLE);
    g_source_set_ready_time(source, 0);
    return source;
}

static inline void annotated_task_run(GTask *task, void *object, void *data, GCancellable *cancel)
{
    const GTaskThreadFunc func = g_object_get_data(acquiring(task), "annotated");
    func(task, object, data, cancel);
}

static inline void annotated_run_in_thread_sync(GTask *task, GTaskThreadFunc func)
{
    g_object_set_data(G_OBJECT(task), "annotated", func);
    g_task_run_in_thread_sync(releasing(task), annotated_task_run);
}

#define g_thread_pool_new(func, data, ...) \
    g_thread_pool_new(annotated_pool_run, \
                      g_memdup2(&(AnnotatedPool){ func, data }, sizeof(AnnotatedPool)), \
                      __VA_ARGS__)
#define g_thread_pool_push(pool, job, error) g_thread_pool_push(pool, releasing(job), error)
#define g_thread_pool_free annotated_pool_free
#define g_async_queue_push(queue, item) g_async_queue_push(queue, releasing(item))
#define g_async_queue_pop(queue) acquiring(g_async_queue_pop(queue))
#define g_idle_source_new annotated_idle_source_new
#define g_source_attach(source, context) g_source_attach(releasing(source), context)
#define g_task_run_in_thread_sync annotated_run_in_thread_sync
#define g_task_return_pointer(task, ...) g_task_return_pointer(releasing(task), __VA_ARGS__)
#define g_task_return_error(task, error) g_task_return_error(releasing(task), error)
#define g_task_propagate_pointer(task, error) g_task_propagate_pointer(acquiring(task), error)

/* Containers: a call counts as an access to the container's first byte. */

static inline void *reading(const void *container)
{
    __tsan_read1((void *)container);
    return (void *)container;
}

static inline void *writing(void *container)
{
    __tsan_write1(container);
    return container;
}

#define g_hash_table_lookup(table, key) g_hash_table_lookup(reading(table), key)
#define g_hash_table_contains(table, key) g_hash_table_contains(reading(table), key)
#define g_hash_table_add(table, ...) g_hash_table_add(writing(table), __VA_ARGS__)
#define g_hash_table_insert(table, ...) g_hash_table_insert(writing(table), __VA_ARGS__)
#define g_hash_table_replace(table, ...) g_hash_table_replace(writing(table), __VA_ARGS__)
#define g_hash_table_remove(table, key) g_hash_table_remove(writing(table), key)
#define g_ptr_array_add(array, ...) g_ptr_array_add(writing(array), __VA_ARGS__)
#define g_queue_push_tail(queue, ...) g_queue_push_tail(writing(queue), __VA_ARGS__)
#define g_queue_pop_head(queue) g_queue_pop_head(writing(queue))
