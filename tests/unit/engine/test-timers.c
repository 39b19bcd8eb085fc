/* Timers fire in order, however they are started and stopped. */
#include "loop/loop.h"

enum {
    N_TIMERS = 200
};

typedef struct {
    Timer timer;
    int64_t expected; /* when it must ring, or -1 */
} Alarm;

static void ring(void *data)
{
    Alarm *alarm = data;

    g_assert_cmpint(loop_now(alarm->timer.loop), ==, alarm->expected);
    alarm->expected = -1;
}

static void test_random_starts_and_stops(void)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    Loop *loop = loop_new_with_fake_clock();
    Alarm alarms[N_TIMERS];

    for (int i = 0; i < N_TIMERS; i++) {
        timer_init(&alarms[i].timer, loop, ring, &alarms[i]);
        alarms[i].expected = -1;
    }
    for (int step = 0; step < 5000; step++) {
        Alarm *alarm = &alarms[g_rand_int_range(chance, 0, N_TIMERS)];
        const int delay = g_rand_int_range(chance, -100, 400);

        alarm->expected = delay < 0 ? -1 : loop_now(loop) + delay;
        if (delay < 0)
            timer_stop(&alarm->timer);
        else
            timer_start(&alarm->timer, delay);
        loop_advance(loop, 1);
    }

    loop_advance(loop, SECONDS(1));
    for (int i = 0; i < N_TIMERS; i++)
        g_assert_cmpint(alarms[i].expected, ==, -1);
    loop_free(loop);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/timers/random", test_random_starts_and_stops);
    return g_test_run();
}
