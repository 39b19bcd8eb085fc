/* Notices that a libvirt call has had no reply for a long time. */
#include "hypervisors/libvirt/reply-timer.h"

#define REPLY_TIME_LIMIT SECONDS(20)

/* A daemon or agent that is merely slow must get through in the end, so the limit grows once a
 * reply has really taken that long. */
static int64_t time_limit(const Connection *connection)
{
    return MAX(REPLY_TIME_LIMIT, 2 * connection->slowest_reply);
}

static void check_reply(void *data)
{
    ReplyTimer *reply = data;
    Connection *connection = reply->connection;
    const int64_t sent_at = reply->sent_at;
    const int64_t waited = sent_at ? g_get_monotonic_time() - sent_at : 0;

    if (waited < time_limit(connection)) {
        timer_start(&reply->timer, time_limit(connection) - waited);
        return;
    }

    /* Only one query is given up on at a time. Otherwise a VM whose calls all hang would take every
     * query thread from the other VMs. For agents, the call table sets that limit. */
    if (reply->pool == POOL_QUERY) {
        if (connection->overdue_query) {
            timer_start(&reply->timer, REPLY_TIME_LIMIT);
            return;
        }
        connection->overdue_query = reply;
    }
    reply->overdue(reply->data);
}

void libvirt_reply_timer_start(ReplyTimer *reply, Connection *connection, LibvirtPool pool,
                               LoopFunc overdue, void *data)
{
    *reply = (ReplyTimer){ connection, pool, overdue, .data = data };
    timer_init(&reply->timer, connection->endpoint->loop, check_reply, reply);
    timer_start(&reply->timer, time_limit(connection));
}

void libvirt_reply_timer_note_sent(ReplyTimer *reply)
{
    reply->sent_at = g_get_monotonic_time();
}

void libvirt_reply_timer_stop(ReplyTimer *reply)
{
    Connection *connection = reply->connection;
    const int64_t sent_at = reply->sent_at;

    timer_stop(&reply->timer);
    if (connection->overdue_query == reply)
        connection->overdue_query = NULL;
    if (sent_at)
        connection->slowest_reply =
            MAX(connection->slowest_reply, g_get_monotonic_time() - sent_at);
}

GError *libvirt_reply_timer_error(const ReplyTimer *reply)
{
    if (reply->pool == POOL_AGENT)
        return g_error_new(REASON_ERROR, REASON_AGENT_SILENT,
                           "The guest agent does not answer. If that lasts, restart "
                           "qemu-guest-agent in the guest.");
    return g_error_new(PASSING_ERROR, REASON_UNREACHABLE, "libvirt has left a call unanswered.");
}
