/* Notices that a libvirt call has had no reply for 20 s, so that its owner can stop waiting and the
 * engine can ask again.
 *
 * If a reply is lost while the connection stays alive, the call never returns, and libvirt has no
 * way to cancel it. Its thread and its connection stay blocked, and the next call uses others.
 *
 * Two cases are not covered, and last until the wait times out. One is a reply that is lost while a
 * connection is being opened. The other is a query beyond the first MAX_OVERDUE_QUERIES. */
#pragma once

#include "hypervisors/libvirt/connection.h"

/* It lives inside the job that makes the call. */
typedef struct {
    Connection *connection;
    LibvirtPool pool;
    LoopFunc overdue;
    void *data;

    Timer timer;
    _Atomic int64_t sent_at; /* 0 while the job still waits for a thread or a connection */
    bool is_overdue_query;   /* it counts in the connection's n_overdue_queries */
} ReplyTimer;

/* Call this when submitting the job. `overdue` is called at most once, on the loop. */
void libvirt_reply_timer_start(ReplyTimer *reply, Connection *connection, LibvirtPool pool,
                               LoopFunc overdue, void *data);

/* The worker calls this when it has a connection and is about to use it. */
void libvirt_reply_timer_note_sent(ReplyTimer *reply);

/* Call this on the loop when the job finishes, even if it was overdue, and when it is abandoned. */
void libvirt_reply_timer_stop(ReplyTimer *reply);

/* Makes the error with which to complete the task of an overdue call. It does not end a wait. */
GError *libvirt_reply_timer_error(const ReplyTimer *reply);
