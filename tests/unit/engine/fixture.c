/* The engine on a fake clock, with a back end whose VMs the test controls. */
#include "fixture.h"

#include "engine/settings.h"
#include "util/pattern.h"

#include <string.h>

EngineFixture fixture;

/* A look that takes time. Its outcome is decided when it begins, and delivered by the timer. */
typedef struct {
    GTask *task; /* NULL unless under way */
    Topic topic;
    Observation *seen;
    Reason reason;
    AdviceKind advice;
    Timer timer;
} Pending;

struct Vm {
    FakeVm *fake;
    Pending pending[N_TOPICS];
    Answer reply;
    Timer reply_timer;
};

static void answer(void *data)
{
    Pending *pending = data;
    GTask *task = g_steal_pointer(&pending->task);

    timer_stop(&pending->timer);
    fixture.n_agent_calls -= (AGENT_TOPICS & TOPIC_BIT(pending->topic)) != 0;
    if (pending->seen)
        task_give_observation(task, g_steal_pointer(&pending->seen));
    else
        task_give_error(task, error_advise(g_error_new_literal(REASON_ERROR, (int)pending->reason,
                                                               "The fake VM says no."),
                                           pending->advice, NULL));
}

static void observe(const FakeVm *fake, Topic topic, Pending *pending)
{
    pending->reason = fake->exists ? fake->fails_with[topic] : REASON_NO_SUCH_VM;
    if (pending->reason != REASON_NONE)
        return;

    if (topic == TOPIC_MACHINE) {
        pending->seen = machine_from_text(fake->nics);
        pending->seen->state = fake->state;
        pending->seen->announces_reboots = fake->announces_reboots;
    } else if (topic == TOPIC_HOST_KEYS && fake->sees[topic]) {
        pending->seen = observation_new();
        pending->seen->host_keys = g_strsplit(fake->sees[topic], ",", -1);
    } else if (fake->sees[topic]) {
        pending->seen = interfaces_from_text(fake->sees[topic]);
        pending->seen->packets_sent = fake->packets_sent;
    } else {
        pending->reason = REASON_AGENT_SILENT;
    }
}

static void look(Vm *vm, Topic topic, GTask *task)
{
    Pending *pending = &vm->pending[topic];

    for (int other = 0; other < N_TOPICS; other++) {
        const bool both_use_agent =
            AGENT_TOPICS & TOPIC_BIT(topic) && AGENT_TOPICS & TOPIC_BIT(other);
        g_assert_true(!vm->pending[other].task || (other != (int)topic && !both_use_agent));
    }
    fixture.n_agent_calls += (AGENT_TOPICS & TOPIC_BIT(topic)) != 0;
    fixture.peak_agent_calls = MAX(fixture.peak_agent_calls, fixture.n_agent_calls);
    vm->fake->n_looks[topic]++;

    *pending = (Pending){ .task = task, .topic = topic, .advice = vm->fake->advice };
    observe(vm->fake, topic, pending);
    timer_init(&pending->timer, fixture.loop, answer, pending);
    timer_start(&pending->timer, vm->fake->takes[topic]);
}

static void reply(void *data)
{
    const Vm *vm = data;
    vm->fake->listener->answered(vm->fake->listener->data, &vm->reply);
}

static AskedBy ask(Vm *vm, const Question *question)
{
    vm->fake->n_questions++;
    if (g_strcmp0(vm->fake->holds, address_text(&question->address).text) == 0) {
        vm->reply = (Answer){ ANSWER_REPLY, question->mac, .address = question->address };
        timer_start(&vm->reply_timer, MILLISECONDS(1));
    }
    return vm->fake->asked_by;
}

static Connection *open_connection(const Endpoint *endpoint, GError **error)
{
    return (Connection *)&fixture;
}

static void find(Connection *connection, const char *text, GTask *task)
{
    if (fixture.find_error) {
        task_give_error(task, g_error_copy(fixture.find_error));
        return;
    }

    FindResult *found = find_result_new();
    found->by_pattern = text_is_pattern(text);
    for (guint i = 0; i < fixture.vms->len; i++) {
        const FakeVm *fake = fixture.vms->pdata[i];
        g_autofree char *id = g_strdup_printf("%u", i);
        if (fake->exists && pattern_matches(text, fake->name))
            find_result_add_vm(found, id, fake->name, fake->state == VM_STATE_OFF);
    }
    task_give_find_result(task, found);
}

static Vm *attach(Connection *connection, const FoundVm *found, const VmListener *listener)
{
    Vm *vm = g_new0(Vm, 1);
    vm->fake = fixture.vms->pdata[g_ascii_strtoull(found->id, NULL, 10)];
    g_assert_null(vm->fake->listener);
    vm->fake->listener = listener;
    timer_init(&vm->reply_timer, fixture.loop, reply, vm);
    return vm;
}

static void detach(Vm *vm)
{
    for (int topic = 0; topic < N_TOPICS; topic++) {
        if (vm->pending[topic].task)
            answer(&vm->pending[topic]);
    }
    timer_stop(&vm->reply_timer);
    vm->fake->listener = NULL;
    g_free(vm);
}

static void close_connection(Connection *connection, GTask *task)
{
    task_give_true(task);
}

static const Backend *load_backend(const char *name, GError **error)
{
    static Backend backend = {
        .poll_interval = { [TOPIC_MACHINE] = { 100, 1000 },
                           [TOPIC_AGENT] = { 100, 1000 },
                           [TOPIC_LEASE] = { 100, 1000 },
                           [TOPIC_CLOUD_INIT] = { 100, 1000 },
                           [TOPIC_KEY_RENEWAL] = { 100, 1000 },
                           [TOPIC_HOST_KEYS] = { 100, 1000 } },
        .agent_fast_poll_ms = 60000,
        .max_agent_calls = 2,
        .open = open_connection,
        .find = find,
        .attach = attach,
        .look = look,
        .detach = detach,
        .close = close_connection,
    };

    backend.ask = fixture.can_ask ? ask : NULL;
    return &backend;
}

static void fake_vm_free(void *data)
{
    g_free(((FakeVm *)data)->name);
    g_free(data);
}

FakeVm *add_vm(const char *name, const char *agent)
{
    FakeVm *fake = g_new(FakeVm, 1);
    *fake = (FakeVm){
        g_strdup(name),
        .exists = true,
        .state = VM_STATE_RUNNING,
        .nics = "0 " MAC_A,
        .sees = { [TOPIC_AGENT] = agent, [TOPIC_LEASE] = "", [TOPIC_CLOUD_INIT] = "" },
    };
    g_ptr_array_add(fixture.vms, fake);
    return fake;
}

static void wait_free(void *data)
{
    Wait *wait = data;
    engine_wait_free(wait->engine_wait);
    event_queue_free(wait->events);
    guestip_request_free(wait->request);
    g_string_free(wait->results, true);
    guestip_result_free(wait->last);
    g_free(wait);
}

Wait *wait_new(GuestipMode mode, const char *targets)
{
    g_auto(GStrv) list = g_strsplit(targets, " ", -1);
    Wait *wait = g_new0(Wait, 1);

    wait->request = guestip_request_new(mode);
    wait->events = event_queue_new();
    wait->results = g_string_new(NULL);
    for (char **target = list; *target; target++)
        g_assert_true(guestip_request_add_target(wait->request, *target, NULL));
    g_ptr_array_add(fixture.waits, wait);
    return wait;
}

Wait *wait_start(Wait *wait)
{
    wait->engine_wait =
        engine_wait_new(fixture.engine, wait->request, fixture.settings, wait->events);
    pass_ms(0);
    return wait;
}

void pass_ms(int64_t milliseconds)
{
    loop_advance(fixture.loop, MILLISECONDS(milliseconds));
}

static void append_event(Wait *wait, const GuestipEvent *event)
{
    const GuestipResult *result = event->result;
    const bool is_watch = wait->request->mode == GUESTIP_MODE_WATCH;

    if (event->type == GUESTIP_EVENT_END)
        g_string_append(wait->results, " end");
    if (event->type != (is_watch ? GUESTIP_EVENT_CHANGE : GUESTIP_EVENT_RESULT))
        return;

    const char *address = guestip_result_get_address(result);
    g_string_append_printf(wait->results, " %s:%s:%s", result->name,
                           guestip_status_name(result->status),
                           address ? address : reason_name(result->reason));
    guestip_result_free(wait->last);
    wait->last = result_ref(result);
}

const char *wait_take_results(Wait *wait)
{
    GuestipEvent *event = NULL;

    g_string_truncate(wait->results, 0);
    while ((event = event_queue_pop(wait->events))) {
        append_event(wait, event);
        event_free(event);
    }
    return wait->results->str + (wait->results->len > 0);
}

static void run_with_fixture(const void *test)
{
    fixture = (EngineFixture){
        .loop = loop_new_with_fake_clock(),
        .settings = settings_new(),
        .vms = g_ptr_array_new_with_free_func(fake_vm_free),
        .waits = g_ptr_array_new_with_free_func(wait_free),
    };
    g_main_context_push_thread_default(loop_context(fixture.loop));
    fixture.engine = engine_new(fixture.loop, load_backend);

    ((void (*)(void))test)();

    g_ptr_array_unref(fixture.waits);
    engine_free(fixture.engine);
    g_main_context_pop_thread_default(loop_context(fixture.loop));
    loop_free(fixture.loop);
    g_ptr_array_unref(fixture.vms);
    settings_unref(fixture.settings);
    g_clear_error(&fixture.find_error);
}

void add_engine_test(const char *path, void (*test)(void))
{
    g_test_add_data_func(path, (const void *)test, run_with_fixture);
}
