/* When a libvirt call that has had no reply is given up on. */
#include "hypervisors/libvirt/reply-timer.h"

typedef struct {
    Endpoint endpoint;
    Connection connection;
    unsigned n_given_up;
} Fixture;

static void set_up(Fixture *fixture, const void *data)
{
    fixture->endpoint.loop = loop_new_with_fake_clock();
    fixture->connection.endpoint = &fixture->endpoint;
    fixture->connection.workers = libvirt_workers_new(fixture->endpoint.loop);
}

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

static void tear_down(Fixture *fixture, const void *data)
{
    bool closed = false;

    workers_close(fixture->connection.workers, set_flag, &closed);
    while (!closed)
        loop_advance(fixture->endpoint.loop, SECONDS(1));
    workers_unref(fixture->connection.workers);
    loop_free(fixture->endpoint.loop);
}

static void count_given_up(void *data)
{
    ((Fixture *)data)->n_given_up++;
}

/* Starts a call that was sent that long ago, and returns whether it is given up on. The age is by
 * the real clock, so it does not grow as the fake clock makes the timer fire. */
static bool is_given_up(Fixture *fixture, ReplyTimer *reply, LibvirtPool pool, int64_t age)
{
    const unsigned before = fixture->n_given_up;

    libvirt_reply_timer_start(reply, &fixture->connection, pool, count_given_up, fixture);
    reply->sent_at = g_get_monotonic_time() - age;
    loop_advance(fixture->endpoint.loop, SECONDS(120));
    return fixture->n_given_up > before;
}

static bool is_given_up_then_returns(Fixture *fixture, LibvirtPool pool, int64_t age)
{
    ReplyTimer reply;
    const bool result = is_given_up(fixture, &reply, pool, age);

    libvirt_reply_timer_stop(&reply);
    return result;
}

static void test_slow_reply_raises_the_limit(Fixture *fixture, const void *data)
{
    g_assert_false(is_given_up_then_returns(fixture, POOL_QUERY, SECONDS(1)));
    g_assert_true(is_given_up_then_returns(fixture, POOL_QUERY, SECONDS(30)));
    g_assert_false(is_given_up_then_returns(fixture, POOL_QUERY, SECONDS(30)));
}

static void test_agent_that_hung_for_an_hour(Fixture *fixture, const void *data)
{
    g_assert_true(is_given_up_then_returns(fixture, POOL_AGENT, SECONDS(3600)));
    g_assert_true(is_given_up_then_returns(fixture, POOL_AGENT, SECONDS(121)));
    g_assert_true(is_given_up_then_returns(fixture, POOL_QUERY, SECONDS(21)));
}

static void test_several_lost_replies(Fixture *fixture, const void *data)
{
    ReplyTimer lost[MAX_OVERDUE_QUERIES + 1];

    for (int i = 0; i < MAX_OVERDUE_QUERIES; i++)
        g_assert_true(is_given_up(fixture, &lost[i], POOL_QUERY, SECONDS(200)));
    g_assert_false(is_given_up(fixture, &lost[MAX_OVERDUE_QUERIES], POOL_QUERY, SECONDS(200)));

    /* The last call is given up on once an earlier one has returned. */
    libvirt_reply_timer_stop(&lost[0]);
    loop_advance(fixture->endpoint.loop, SECONDS(20));
    g_assert_cmpuint(fixture->n_given_up, ==, MAX_OVERDUE_QUERIES + 1);

    for (int i = 1; i <= MAX_OVERDUE_QUERIES; i++)
        libvirt_reply_timer_stop(&lost[i]);
    g_assert_cmpint(fixture->connection.n_overdue_queries, ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/reply/slow", Fixture, NULL, set_up, test_slow_reply_raises_the_limit, tear_down);
    g_test_add("/reply/hung-agent", Fixture, NULL, set_up, test_agent_that_hung_for_an_hour,
               tear_down);
    g_test_add("/reply/several-lost", Fixture, NULL, set_up, test_several_lost_replies, tear_down);
    return g_test_run();
}
