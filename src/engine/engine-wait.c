/* One wait as the engine carries it out: its targets, its VMs and its deadline. */
#include "engine/engine-wait.h"

#include "engine/target-search.h"
#include "engine/waiter.h"

enum {
    MAX_NAMED_TARGETS = 10
};

/* One VM that a target has led to. */
typedef struct {
    EngineWait *wait;
    char *key;
    TargetSearch *search;
    FoundVm vm;
    VmReporter *reporter; /* NULL once its final result is sent */
    VmWaiter *waiter;     /* NULL until it is started, and once it has ended */
    GList link;
} WaitedVm;

struct EngineWait {
    const GuestipRequest *request;
    WaitReporter wait_reporter;
    TargetSearchListener listener;
    Timer deadline;
    Timer recheck;
    bool ended;
    bool refused;

    GPtrArray *searches;
    GHashTable *unresolved;    /* the searches that have no VM now, and have not given up */
    GHashTable *open_patterns; /* the searches that look on for more matches */
    bool a_search_failed;

    GHashTable *vms;            /* by hypervisor and id, so that a VM named twice counts once */
    GQueue unfinished;          /* the VMs with no final result yet, in the order found */
    size_t most_vms;            /* a VM still counts after it has been deleted */
    bool starts_vms_when_found; /* false until the VMs have been counted */
};

static bool is_watch(const EngineWait *wait)
{
    return wait->request->mode == GUESTIP_MODE_WATCH;
}

static bool lacks_vms(const EngineWait *wait)
{
    return wait->most_vms < wait->request->count;
}

/* The VMs of the wait */

static void waited_vm_finish(WaitedVm *waited)
{
    g_clear_pointer(&waited->waiter, waiter_free);
    g_clear_pointer(&waited->reporter, vm_reporter_free);
    if (waited->link.data)
        g_queue_unlink(&waited->wait->unfinished, &waited->link);
    waited->link.data = NULL;
}

static void waited_vm_free(void *data)
{
    WaitedVm *waited = data;
    waited_vm_finish(waited);
    g_free(waited->key);
    g_free(waited->vm.id);
    g_free(waited->vm.name);
    g_free(waited);
}

/* Handles a VM that has been deleted. If the wait allows for VMs that do not exist yet, a target
 * that named this VM goes back to searching, since the VM may be made anew. */
static void waited_vm_vanished(WaitedVm *waited)
{
    EngineWait *wait = waited->wait;
    g_autoptr(GError) error =
        g_error_new(REASON_ERROR, REASON_NO_SUCH_VM, "The VM was deleted during the wait.");

    if (!request_awaits_start(wait->request)) {
        vm_reporter_send_error_result(waited->reporter, GUESTIP_STATUS_FAILED, error);
        waited_vm_finish(waited);
        return;
    }

    if (waited->reporter->from_pattern) {
        vm_reporter_send_error_result(waited->reporter, GUESTIP_STATUS_FAILED, error);
    } else {
        target_search_start_over(waited->search, g_steal_pointer(&waited->reporter), error);
        g_hash_table_add(wait->unresolved, waited->search);
    }
    g_hash_table_remove(wait->vms, waited->key);
}

static void on_waiter_ended(void *data, WaiterEnd end)
{
    WaitedVm *waited = data;
    EngineWait *wait = waited->wait;

    wait->refused |= end == WAITER_REFUSED;
    if (end == WAITER_VANISHED)
        waited_vm_vanished(waited);
    else
        waited_vm_finish(waited);
    timer_start_within(&wait->recheck, 0);
}

static void waited_vm_start(WaitedVm *waited)
{
    if (!waited->waiter)
        waited->waiter = waiter_new(target_search_hypervisor(waited->search), &waited->vm,
                                    waited->reporter, on_waiter_ended, waited);
}

static void add_vm(EngineWait *wait, TargetSearch *search, const FoundVm *vm, bool from_pattern)
{
    g_autofree char *key =
        g_strdup_printf("%p %s", (void *)target_search_hypervisor(search), vm->id);
    if (g_hash_table_contains(wait->vms, key))
        return;

    WaitedVm *waited = g_new0(WaitedVm, 1);
    waited->wait = wait;
    waited->key = g_steal_pointer(&key);
    waited->search = search;
    waited->vm = (FoundVm){ g_strdup(vm->id), g_strdup(vm->name), .off = vm->off };
    waited->reporter = target_search_take_reporter(search, vm, from_pattern);
    waited->link.data = waited;
    g_hash_table_insert(wait->vms, waited->key, waited);
    g_queue_push_tail_link(&wait->unfinished, &waited->link);
    wait->most_vms = MAX(wait->most_vms, g_hash_table_size(wait->vms));

    vm_reporter_trace(waited->reporter, "found, with the id %s", vm->id);
    if (wait->starts_vms_when_found)
        waited_vm_start(waited);
}

/* Searches */

static void on_found(void *data, TargetSearch *search, FindResult *found)
{
    EngineWait *wait = data;

    for (guint i = 0; i < found->vms->len; i++)
        add_vm(wait, search, found->vms->pdata[i], found->by_pattern);
    g_hash_table_remove(wait->unresolved, search);

    if (found->by_pattern && (is_watch(wait) || (wait->request->await_start && lacks_vms(wait)))) {
        g_hash_table_add(wait->open_patterns, search);
        target_search_continue(search);
    }
    find_result_free(found);
    timer_start_within(&wait->recheck, 0);
}

static void on_gave_up(void *data, TargetSearch *search, Reason reason)
{
    EngineWait *wait = data;

    g_hash_table_remove(wait->unresolved, search);
    g_hash_table_remove(wait->open_patterns, search);
    wait->a_search_failed = true;
    wait->refused |= reason_is_refusal(reason);
    timer_start_within(&wait->recheck, 0);
}

static gboolean stop_search(void *search, void *same, void *data)
{
    target_search_stop(search);
    return true;
}

/* Ending */

/* Returns the targets' names, joined by spaces. The result for too few VMs goes by that name. */
static char *name_targets(const GPtrArray *targets)
{
    GString *names = g_string_new(NULL);

    for (guint i = 0; i < MIN(targets->len, MAX_NAMED_TARGETS); i++) {
        const Target *target = targets->pdata[i];
        const char *name = target->vm ? target->vm : target->uri;
        g_string_append_printf(names, "%s%s", i ? " " : "", name ? name : "*");
    }
    g_string_append(names, targets->len > MAX_NAMED_TARGETS ? " ..." : "");
    return g_string_free(names, false);
}

static void report_lack_of_vms(EngineWait *wait, GuestipStatus status)
{
    const GPtrArray *targets = wait->request->targets;
    g_autofree char *name = name_targets(targets);
    g_autoptr(GError) error = g_error_new(REASON_ERROR, REASON_NO_SUCH_VM,
                                          "The targets come to %zu of the %zu VMs asked for.",
                                          wait->most_vms, wait->request->count);
    if (request_could_await_start(wait->request))
        error_advise(error, ADVICE_AWAIT_MORE_VMS, NULL);

    VmReporter *reporter = vm_reporter_new(&wait->wait_reporter, targets->len, name);
    vm_reporter_send_error_result(reporter, status, error);
    vm_reporter_free(reporter);
}

static void end(EngineWait *wait)
{
    timer_stop(&wait->deadline);
    timer_stop(&wait->recheck);
    g_ptr_array_set_size(wait->searches, 0);
    g_hash_table_remove_all(wait->vms);
    wait->ended = true;
    event_queue_push(wait->wait_reporter.events, &(GuestipEvent){ .type = GUESTIP_EVENT_END });
}

static void cut_short(EngineWait *wait, GuestipStatus status)
{
    if (wait->ended)
        return;

    for (const GList *link = wait->unfinished.head; link; link = link->next) {
        WaitedVm *waited = link->data;
        waited_vm_start(waited);
        waiter_cut_short(waited->waiter, status);
    }
    for (guint i = 0; i < wait->searches->len; i++) {
        if (g_hash_table_contains(wait->unresolved, wait->searches->pdata[i]))
            target_search_cut_short(wait->searches->pdata[i], status);
    }
    if (lacks_vms(wait) && g_hash_table_size(wait->unresolved) == 0 && !wait->a_search_failed)
        report_lack_of_vms(wait, status);
    end(wait);
}

static void on_deadline(void *data)
{
    cut_short(data, GUESTIP_STATUS_TIMEOUT);
}

/* Starts the waiters once all targets are resolved. Too few VMs fail the whole wait at once, so
 * none is started before they have been counted. */
static void start_if_enough(EngineWait *wait)
{
    if (lacks_vms(wait)) {
        if (!wait->a_search_failed)
            report_lack_of_vms(wait, GUESTIP_STATUS_FAILED);
        end(wait);
        return;
    }

    wait->starts_vms_when_found = true;
    for (const GList *link = wait->unfinished.head; link; link = link->next)
        waited_vm_start(link->data);
}

/* Runs after a search or a waiter has made progress, and ends the wait if nothing is left to do. */
static void recheck(void *data)
{
    EngineWait *wait = data;
    const bool resolved = g_hash_table_size(wait->unresolved) == 0;

    if (is_watch(wait) && wait->refused) {
        cut_short(wait, GUESTIP_STATUS_NOT_READY);
        return;
    }
    if (!is_watch(wait) && !lacks_vms(wait))
        g_hash_table_foreach_remove(wait->open_patterns, stop_search, NULL);

    if (!resolved || g_hash_table_size(wait->open_patterns) > 0)
        return;
    if (!wait->starts_vms_when_found || (lacks_vms(wait) && wait->unfinished.length == 0))
        start_if_enough(wait);
    else if (wait->unfinished.length == 0)
        end(wait);
}

EngineWait *engine_wait_new(Engine *engine, const GuestipRequest *request, Settings *settings,
                            EventQueue *events)
{
    EngineWait *wait = g_new0(EngineWait, 1);
    wait->request = request;
    wait->listener = (TargetSearchListener){ on_found, on_gave_up, wait };
    wait->searches = g_ptr_array_new_with_free_func((GDestroyNotify)target_search_free);
    wait->unresolved = g_hash_table_new(NULL, NULL);
    wait->open_patterns = g_hash_table_new(NULL, NULL);
    wait->vms = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, waited_vm_free);
    wait->starts_vms_when_found = request->count == 0 || request_awaits_start(request);
    wait_reporter_init(&wait->wait_reporter, engine->loop, request, events);
    timer_init(&wait->recheck, engine->loop, recheck, wait);
    timer_init(&wait->deadline, engine->loop, on_deadline, wait);
    if (request->timeout_ms > 0)
        timer_start(&wait->deadline, MILLISECONDS(request->timeout_ms));

    for (guint i = 0; i < request->targets->len; i++) {
        TargetSearch *search =
            target_search_new(engine, settings, &wait->wait_reporter, i, &wait->listener);
        g_ptr_array_add(wait->searches, search);
        g_hash_table_add(wait->unresolved, search);
    }
    return wait;
}

void engine_wait_cancel(EngineWait *wait)
{
    cut_short(wait, GUESTIP_STATUS_CANCELLED);
}

void engine_wait_free(EngineWait *wait)
{
    timer_stop(&wait->deadline);
    timer_stop(&wait->recheck);
    g_hash_table_unref(wait->vms);
    g_ptr_array_unref(wait->searches);
    g_hash_table_unref(wait->unresolved);
    g_hash_table_unref(wait->open_patterns);
    wait_reporter_clear(&wait->wait_reporter);
    g_free(wait);
}
