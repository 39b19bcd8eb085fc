/* Threads that make a process's first calls into the library at the same moment all succeed.
 *
 * Each try is a new process. This does not use GTest, which might make those first calls itself. */
#include <guestip.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    N_TRIES = 500,
    N_THREADS = 4
};

static pthread_barrier_t start;

static void *choose_a_nic(void *unused)
{
    GuestipRequest *request = guestip_request_new(GUESTIP_MODE_WAIT);

    pthread_barrier_wait(&start);
    if (!guestip_request_add_condition(request, "0", NULL))
        _exit(1);
    guestip_request_free(request);
    return NULL;
}

static void race_and_exit(void)
{
    pthread_t threads[N_THREADS];

    pthread_barrier_init(&start, NULL, N_THREADS);
    for (int i = 0; i < N_THREADS; i++)
        pthread_create(&threads[i], NULL, choose_a_nic, NULL);
    for (int i = 0; i < N_THREADS; i++)
        pthread_join(threads[i], NULL);
    _exit(0);
}

int main(void)
{
    for (int i = 0; i < N_TRIES; i++) {
        int status = -1;

        if (fork() == 0)
            race_and_exit();
        wait(&status);
        if (status != 0) {
            printf("try %d ended with the wait status %d\n", i, status);
            return 1;
        }
    }
    return 0;
}
