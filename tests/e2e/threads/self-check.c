/* Shows that the check can fail: self-check counter|table locked|unlocked. Two workers of a pool
 * change something that they share, with or without a GLib lock. */
#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

static GMutex lock;
static bool locked;
static int counter;
static GHashTable *table;

static void change(void *job, void *unused)
{
    /* Relaxed, so that the workers take turns without giving TSan an order between them. */
    static atomic_int arrived;
    static atomic_int done;
    const int turn = atomic_fetch_add_explicit(&arrived, 1, memory_order_relaxed);

    while (atomic_load_explicit(&arrived, memory_order_relaxed) < 2 ||
           atomic_load_explicit(&done, memory_order_relaxed) < turn)
        g_thread_yield();

    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = locked ? g_mutex_locker_new(&lock) : NULL;
    if (table)
        g_hash_table_add(table, job);
    else
        counter++;
    atomic_fetch_add_explicit(&done, 1, memory_order_relaxed);
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 3);
    table = g_str_equal(argv[1], "table") ? g_hash_table_new(NULL, NULL) : NULL;
    locked = g_str_equal(argv[2], "locked");

    GThreadPool *pool = g_thread_pool_new(change, NULL, 2, true, NULL);
    g_thread_pool_push(pool, argv[1], NULL);
    g_thread_pool_push(pool, argv[2], NULL);
    g_thread_pool_free(pool, false, true);
    g_assert_cmpint(table ? (int)g_hash_table_size(table) : counter, ==, 2);
    return 0;
}
