/* The libvirt back end, on libvirt's test driver. libvirt's events are off, as they are by default
 * for a caller of the library. The tests change the VMs through a second connection, which works
 * because all connections to test:///default share its state. */
#include "hypervisors/backend.h"
#include "hypervisors/libvirt/connect/open.h"

#define URI "test:///default"

typedef struct {
    Settings settings;
    Endpoint endpoint;
    VmListener listener;
    Connection *connection;
    virConnect *outside;
    unsigned reboots;
} Fixture;

static void keep_task(GObject *source, GAsyncResult *task, void *slot)
{
    *(GTask **)slot = G_TASK(g_object_ref(task));
}

static GTask *task_for(GTask **slot)
{
    return g_task_new(NULL, NULL, keep_task, slot);
}

static void await(GTask **slot)
{
    while (!*slot)
        g_main_context_iteration(g_main_context_get_thread_default(), true);
}

static void ignore_change(void *data, TopicSet topics)
{
}

static void count_reboot(void *data)
{
    ((Fixture *)data)->reboots++;
}

static void set_up(Fixture *fixture, const void *data)
{
    fixture->endpoint = (Endpoint){ URI, &fixture->settings, .loop = loop_new(NULL) };
    fixture->listener = (VmListener){ ignore_change, count_reboot, .data = fixture };
    g_main_context_push_thread_default(loop_context(fixture->endpoint.loop));
    fixture->connection = libvirt_backend.open(&fixture->endpoint, NULL);
    fixture->outside = libvirt_open(URI, 0, NULL);
}

static void close_connection(Fixture *fixture)
{
    g_autoptr(GTask) task = NULL;

    libvirt_backend.close(g_steal_pointer(&fixture->connection), task_for(&task));
    await(&task);
    g_assert_true(g_task_propagate_boolean(task, NULL));
}

static void tear_down(Fixture *fixture, const void *data)
{
    if (fixture->connection)
        close_connection(fixture);
    virConnectClose(fixture->outside);
    g_main_context_pop_thread_default(loop_context(fixture->endpoint.loop));
    loop_free(fixture->endpoint.loop);
}

static FindResult *find(Fixture *fixture, const char *text)
{
    g_autoptr(GTask) task = NULL;

    libvirt_backend.find(fixture->connection, text, task_for(&task));
    await(&task);
    return g_task_propagate_pointer(task, NULL);
}

static Vm *attach(Fixture *fixture, const char *name)
{
    g_autoptr(FindResult) found = find(fixture, name);
    return libvirt_backend.attach(fixture->connection, found->vms->pdata[0], &fixture->listener);
}

static VmState look_at_state(Vm *vm, GError **error)
{
    g_autoptr(GTask) task = NULL;

    libvirt_backend.look(vm, TOPIC_MACHINE, task_for(&task));
    await(&task);

    g_autoptr(Observation) seen = g_task_propagate_pointer(task, error);
    return seen ? seen->state : VM_STATE_UNKNOWN;
}

static virDomain *define(const Fixture *fixture, const char *name)
{
    g_autofree char *xml = g_markup_printf_escaped(
        "<domain "
        "type='test'><name>%s</name><memory>1024</memory><os><type>hvm</type></os></domain>",
        name);
    return virDomainDefineXML(fixture->outside, xml);
}

static void assert_finds(Fixture *fixture, const char *text, const char *name, bool by_pattern)
{
    g_autoptr(FindResult) found = find(fixture, text);

    g_assert_cmpuint(found->vms->len, ==, name ? 1 : 0);
    g_assert_cmpint(found->by_pattern, ==, by_pattern);
    if (name)
        g_assert_cmpstr(((FoundVm *)found->vms->pdata[0])->name, ==, name);
}

static void test_find(Fixture *fixture, const void *data)
{
    const char *names[] = { "1", "77", "te?t" };
    virDomain *domains[G_N_ELEMENTS(names)];

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        domains[i] = define(fixture, names[i]);

    assert_finds(fixture, "1", "test", false);
    assert_finds(fixture, "77", "77", false);
    assert_finds(fixture, "6695EB01-F6A4-8304-79AA-97F2502E193F", "test", false);
    assert_finds(fixture, "te?t", "te?t", false);
    assert_finds(fixture, "tes*", "test", true);
    assert_finds(fixture, "x*", NULL, true);
    assert_finds(fixture, "99999999999999999999", NULL, false);

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        virDomainUndefine(domains[i]);
        virDomainFree(domains[i]);
    }
}

static void test_restart_between_looks(Fixture *fixture, const void *data)
{
    g_autoptr(virDomain) domain = define(fixture, "web");
    g_autoptr(GError) error = NULL;

    virDomainCreate(domain);
    Vm *vm = attach(fixture, "web");
    g_assert_cmpint(look_at_state(vm, NULL), ==, VM_STATE_RUNNING);
    virDomainSuspend(domain);
    g_assert_cmpint(look_at_state(vm, NULL), ==, VM_STATE_PAUSED);
    g_assert_cmpuint(fixture->reboots, ==, 0);

    virDomainDestroy(domain);
    virDomainCreate(domain);
    g_assert_cmpint(look_at_state(vm, NULL), ==, VM_STATE_RUNNING);
    g_assert_cmpuint(fixture->reboots, ==, 1);

    virDomainDestroy(domain);
    g_assert_cmpint(look_at_state(vm, NULL), ==, VM_STATE_OFF);
    virDomainUndefine(domain);
    look_at_state(vm, &error);
    g_assert_error(error, REASON_ERROR, REASON_NO_SUCH_VM);
    libvirt_backend.detach(vm);
}

static void test_close_fails_what_is_under_way(Fixture *fixture, const void *data)
{
    Vm *vm = attach(fixture, "test");
    GTask *tasks[3] = { NULL };

    look_at_state(vm, NULL);
    libvirt_backend.look(vm, TOPIC_AGENT, task_for(&tasks[0]));
    libvirt_backend.look(vm, TOPIC_LEASE, task_for(&tasks[1]));
    libvirt_backend.find(fixture->connection, "*", task_for(&tasks[2]));
    libvirt_backend.detach(vm);
    close_connection(fixture);

    for (size_t i = 0; i < G_N_ELEMENTS(tasks); i++) {
        await(&tasks[i]);
        g_assert_true(g_task_had_error(tasks[i]));
        g_object_unref(tasks[i]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/backend/find", Fixture, NULL, set_up, test_find, tear_down);
    g_test_add("/backend/restart", Fixture, NULL, set_up, test_restart_between_looks, tear_down);
    g_test_add("/backend/close", Fixture, NULL, set_up, test_close_fails_what_is_under_way,
               tear_down);
    return g_test_run();
}
