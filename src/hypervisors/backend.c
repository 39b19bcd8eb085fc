/* The few functions that go with the contract between the engine and a back end. */
#include "hypervisors/backend.h"

TopicSet backend_topics(const Backend *backend)
{
    TopicSet topics = 0;
    for (int topic = 0; topic < N_TOPICS; topic++) {
        if (backend->poll_interval[topic].longest > 0)
            topics |= TOPIC_BIT(topic);
    }
    return topics;
}

void task_give_find_result(GTask *task, FindResult *found)
{
    g_task_return_pointer(task, found, find_result_free);
    g_object_unref(task);
}

void task_give_observation(GTask *task, Observation *observation)
{
    g_task_return_pointer(task, observation, observation_unref);
    g_object_unref(task);
}
