/* Notices that a libvirt call has had no reply for a long time. */
#include "hypervisors/libvirt/reply-timer.h"

#define SHORTEST_TIME_LIMIT SECONDS(20)
#define LONGEST_TIME_LIMIT SECONDS(120)

/* A daemon or agent that is merely slow must get through in the end, so the limit grows once a
 * reply has really taken that long. It is capped, because a call to a guest that hung can return
 * hours later, and must not switch the timer off for the rest of the client's life. */
static int64_t time_limit(const ReplyTimer *reply)
{
    const int64_t slowest = reply->connection->slowest_reply[reply->pool];
    return CLAMP(2 * slowest, SHORTEST_TIME_LIMIT, LONGEST_TIME_LIMIT);
}

/* Each overdue query blocks a thread, so the pool gets another in its place. */
static void set_overdue_query(ReplyTimer *reply, bool is_overdue)
{
    Connection *connection = reply->connection;

    reply->is_overdue_query = is_overdue;
    connection->n_overdue_queries += is_overdue ? 1 : -1;
    workers_set_pool_size(connection->workers, POOL_QUERY,
                          MAX_QUERIES + connection->n_overdue_queries);
}

static void check_reply(void *data)
{
    ReplyTimer *reply = data;
    const int64_t sent_at = reply->sent_at;
    const int64_t waited = sent_at ? g_get_monotonic_time() - sent_at : 0;

    if (waited < time_limit(reply)) {
        timer_start(&reply->timer, time_limit(reply) - waited);
        return;
    }

    /* Without a bound, a VM whose calls all hang would in time take every thread of the daemon. For
     * calls to agents, the call table sets the bound. */
    if (reply->pool == POOL_QUERY) {
        if (reply->connection->n_overdue_queries == MAX_OVERDUE_QUERIES) {
            timer_start(&reply->timer, SHORTEST_TIME_LIMIT);
            return;
        }
        set_overdue_query(reply, true);
    }
    reply->overdue(reply->data);
}

void libvirt_reply_timer_start(ReplyTimer *reply, Connection *connection, LibvirtPool pool,
                               LoopFunc overdue, void *data)
{
    *reply = (ReplyTimer){ connection, pool, overdue, .data = data };
    timer_init(&reply->timer, connection->endpoint->loop, check_reply, reply);
    timer_start(&reply->timer, time_limit(reply));
}

void libvirt_reply_timer_note_sent(ReplyTimer *reply)
{
    reply->sent_at = g_get_monotonic_time();
}

void libvirt_reply_timer_stop(ReplyTimer *reply)
{
    int64_t *slowest = &reply->connection->slowest_reply[reply->pool];
    const int64_t sent_at = reply->sent_at;
    const int64_t took = sent_at ? g_get_monotonic_time() - sent_at : 0;

    timer_stop(&reply->timer);
    if (reply->is_overdue_query)
        set_overdue_query(reply, false);
    *slowest = MAX(*slowest, took);
}

GError *libvirt_reply_timer_error(const ReplyTimer *reply)
{
    if (reply->pool == POOL_AGENT)
        return g_error_new(REASON_ERROR, REASON_AGENT_SILENT,
                           "The guest agent does not answer. If that lasts, restart "
                           "qemu-guest-agent in the guest.");
    return g_error_new(PASSING_ERROR, REASON_UNREACHABLE, "libvirt has left a call unanswered.");
}
