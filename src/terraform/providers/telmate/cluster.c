/* What the resources of one configured provider share. */
#include "terraform/providers/telmate/cluster.h"

Cluster *cluster_new(void)
{
    Cluster *cluster = g_new0(Cluster, 1);

    g_mutex_init(&cluster->lock);
    g_cond_init(&cluster->change_ended);
    cluster->reserved_ids = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    return cluster;
}

void cluster_free(void *data)
{
    Cluster *cluster = data;

    g_clear_pointer(&cluster->api, api_thread_free);
    guestip_client_free(cluster->client);
    g_free(cluster->unusable);
    g_free(cluster->tmp_dir);
    if (cluster->log)
        fclose(cluster->log);
    g_mutex_clear(&cluster->lock);
    g_cond_clear(&cluster->change_ended);
    g_hash_table_unref(cluster->reserved_ids);
    g_free(cluster);
}

bool cluster_reserve_id(Cluster *cluster, int64_t id)
{
    g_mutex_lock(&cluster->lock);
    const bool was_free = g_hash_table_add(cluster->reserved_ids, g_memdup2(&id, sizeof(id)));
    g_mutex_unlock(&cluster->lock);
    return was_free;
}

/* This wait need not watch for Ctrl-C, because that ends the changes which it is waiting for. */
void cluster_begin_change(Cluster *cluster)
{
    g_mutex_lock(&cluster->lock);
    while (cluster->max_changes && cluster->n_changes >= cluster->max_changes)
        g_cond_wait(&cluster->change_ended, &cluster->lock);
    cluster->n_changes++;
    g_mutex_unlock(&cluster->lock);
}

void cluster_end_change(Cluster *cluster)
{
    g_mutex_lock(&cluster->lock);
    cluster->n_changes--;
    g_cond_signal(&cluster->change_ended);
    g_mutex_unlock(&cluster->lock);
}

void cluster_log_request(Cluster *cluster, const char *method, const char *path, int status)
{
    if (cluster->debug)
        fprintf(stderr, "[DEBUG] %s %s: %d\n", method, path, status);
    if (!cluster->log)
        return;

    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *stamp = g_date_time_format_iso8601(now);

    fprintf(cluster->log, "%s %s %s: %d\n", stamp, method, path, status);
    fflush(cluster->log);
}
