/* A run is one wait inside the engine: its targets, its VMs and its deadline. */
#include "engine/run.h"

#include "engine/follower.h"
#include "engine/search.h"

enum {
    MAX_NAMED_TARGETS = 10
};

/* A VM that the targets came to. */
typedef struct {
    Run *run;
    char *key;
    Search *search;
    FoundVm vm;
    Report *report;     /* NULL once its final result is sent */
    Follower *follower; /* NULL until it is started, and once it has ended */
    GList link;
} Member;

struct Run {
    const GuestipRequest *request;
    Reporter reporter;
    SearchListener listener;
    Timer deadline;
    Timer review;
    bool ended;
    bool refused;

    GPtrArray *searches;
    GHashTable *unresolved; /* the searches that have no VM now, and have not given up */
    GHashTable *widening;   /* the patterns that look on for more VMs */
    bool a_search_failed;

    GHashTable *members; /* by host and id, so that a VM named twice counts once */
    GQueue live;         /* the members with no final result yet, in the order found */
    size_t most_members; /* a VM that was counted stays so, even if it is deleted */
    bool counted;        /* members are started as they are found */
};

static bool is_watch(const Run *run)
{
    return run->request->mode == GUESTIP_MODE_WATCH;
}

static bool lacks_vms(const Run *run)
{
    return run->most_members < run->request->count;
}

/* Members */

static void member_retire(Member *member)
{
    g_clear_pointer(&member->follower, follower_free);
    g_clear_pointer(&member->report, report_free);
    if (member->link.data)
        g_queue_unlink(&member->run->live, &member->link);
    member->link.data = NULL;
}

static void member_free(void *data)
{
    Member *member = data;
    member_retire(member);
    g_free(member->key);
    g_free(member->vm.id);
    g_free(member->vm.name);
    g_free(member);
}

static void member_vanished(Member *member)
{
    Run *run = member->run;
    g_autoptr(GError) error =
        g_error_new(REASON_ERROR, REASON_NO_SUCH_VM, "The VM was deleted during the wait.");

    if (!request_awaits_start(run->request)) {
        report_finish_with_error(member->report, GUESTIP_STATUS_FAILED, error);
        member_retire(member);
        return;
    }

    if (member->report->from_pattern) {
        report_finish_with_error(member->report, GUESTIP_STATUS_FAILED, error);
    } else {
        search_start_over(member->search, g_steal_pointer(&member->report), error);
        g_hash_table_add(run->unresolved, member->search);
    }
    g_hash_table_remove(run->members, member->key);
}

static void on_follower_ended(void *data, FollowerEnd end)
{
    Member *member = data;
    Run *run = member->run;

    run->refused |= end == FOLLOWER_REFUSED;
    if (end == FOLLOWER_VANISHED)
        member_vanished(member);
    else
        member_retire(member);
    timer_start_within(&run->review, 0);
}

static void member_start(Member *member)
{
    if (!member->follower)
        member->follower = follower_new(search_host(member->search), &member->vm, member->report,
                                        on_follower_ended, member);
}

static void add_member(Run *run, Search *search, const FoundVm *vm, bool from_pattern)
{
    g_autofree char *key = g_strdup_printf("%p %s", (void *)search_host(search), vm->id);
    if (g_hash_table_contains(run->members, key))
        return;

    Member *member = g_new0(Member, 1);
    member->run = run;
    member->key = g_steal_pointer(&key);
    member->search = search;
    member->vm = (FoundVm){ g_strdup(vm->id), g_strdup(vm->name), .off = vm->off };
    member->report = search_take_report(search, vm, from_pattern);
    member->link.data = member;
    g_hash_table_insert(run->members, member->key, member);
    g_queue_push_tail_link(&run->live, &member->link);
    run->most_members = MAX(run->most_members, g_hash_table_size(run->members));

    report_trace(member->report, "found, with the id %s", vm->id);
    if (run->counted)
        member_start(member);
}

/* Searches */

static void on_found(void *data, Search *search, FindResult *found)
{
    Run *run = data;

    for (guint i = 0; i < found->vms->len; i++)
        add_member(run, search, found->vms->pdata[i], found->by_pattern);
    g_hash_table_remove(run->unresolved, search);

    if (found->by_pattern && (is_watch(run) || (run->request->await_start && lacks_vms(run)))) {
        g_hash_table_add(run->widening, search);
        search_go_on(search);
    }
    find_result_free(found);
    timer_start_within(&run->review, 0);
}

static void on_gave_up(void *data, Search *search, Reason reason)
{
    Run *run = data;

    g_hash_table_remove(run->unresolved, search);
    g_hash_table_remove(run->widening, search);
    run->a_search_failed = true;
    run->refused |= reason_is_refusal(reason);
    timer_start_within(&run->review, 0);
}

static gboolean stop_search(void *search, void *same, void *data)
{
    search_stop(search);
    return true;
}

/* Ending */

/* What the targets call their VMs, joined by spaces. */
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

static void report_lack_of_vms(Run *run, GuestipStatus status)
{
    const GPtrArray *targets = run->request->targets;
    g_autofree char *name = name_targets(targets);
    g_autoptr(GError) error = g_error_new(REASON_ERROR, REASON_NO_SUCH_VM,
                                          "The targets come to %zu of the %zu VMs asked for.",
                                          run->most_members, run->request->count);
    if (request_could_await_start(run->request))
        error_advise(error, ADVICE_AWAIT_MORE_VMS, NULL);

    Report *report = report_new(&run->reporter, targets->len, name);
    report_finish_with_error(report, status, error);
    report_free(report);
}

static void end(Run *run)
{
    timer_stop(&run->deadline);
    timer_stop(&run->review);
    g_ptr_array_set_size(run->searches, 0);
    g_hash_table_remove_all(run->members);
    run->ended = true;
    event_queue_push(run->reporter.events, &(GuestipEvent){ .type = GUESTIP_EVENT_END });
}

static void cut_short(Run *run, GuestipStatus status)
{
    if (run->ended)
        return;

    for (const GList *link = run->live.head; link; link = link->next) {
        Member *member = link->data;
        member_start(member);
        follower_cut_short(member->follower, status);
    }
    for (guint i = 0; i < run->searches->len; i++) {
        if (g_hash_table_contains(run->unresolved, run->searches->pdata[i]))
            search_cut_short(run->searches->pdata[i], status);
    }
    if (lacks_vms(run) && g_hash_table_size(run->unresolved) == 0 && !run->a_search_failed)
        report_lack_of_vms(run, status);
    end(run);
}

static void on_deadline(void *data)
{
    cut_short(data, GUESTIP_STATUS_TIMEOUT);
}

/* Too few VMs fail the whole wait at once, so none is started before they are counted. */
static void start_if_enough(Run *run)
{
    if (lacks_vms(run)) {
        if (!run->a_search_failed)
            report_lack_of_vms(run, GUESTIP_STATUS_FAILED);
        end(run);
        return;
    }

    run->counted = true;
    for (const GList *link = run->live.head; link; link = link->next)
        member_start(link->data);
}

static void review(void *data)
{
    Run *run = data;
    const bool resolved = g_hash_table_size(run->unresolved) == 0;

    if (is_watch(run) && run->refused) {
        cut_short(run, GUESTIP_STATUS_NOT_READY);
        return;
    }
    if (!is_watch(run) && !lacks_vms(run))
        g_hash_table_foreach_remove(run->widening, stop_search, NULL);

    if (!resolved || g_hash_table_size(run->widening) > 0)
        return;
    if (!run->counted || (lacks_vms(run) && run->live.length == 0))
        start_if_enough(run);
    else if (run->live.length == 0)
        end(run);
}

Run *run_new(Engine *engine, const GuestipRequest *request, Settings *settings, EventQueue *events)
{
    Run *run = g_new0(Run, 1);
    run->request = request;
    run->listener = (SearchListener){ on_found, on_gave_up, run };
    run->searches = g_ptr_array_new_with_free_func((GDestroyNotify)search_free);
    run->unresolved = g_hash_table_new(NULL, NULL);
    run->widening = g_hash_table_new(NULL, NULL);
    run->members = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, member_free);
    run->counted = request->count == 0 || request_awaits_start(request);
    reporter_init(&run->reporter, engine->loop, request, events);
    timer_init(&run->review, engine->loop, review, run);
    timer_init(&run->deadline, engine->loop, on_deadline, run);
    if (request->timeout_ms > 0)
        timer_start(&run->deadline, MILLISECONDS(request->timeout_ms));

    for (guint i = 0; i < request->targets->len; i++) {
        Search *search = search_new(engine, settings, &run->reporter, i, &run->listener);
        g_ptr_array_add(run->searches, search);
        g_hash_table_add(run->unresolved, search);
    }
    return run;
}

void run_cancel(Run *run)
{
    cut_short(run, GUESTIP_STATUS_CANCELLED);
}

void run_free(Run *run)
{
    timer_stop(&run->deadline);
    timer_stop(&run->review);
    g_hash_table_unref(run->members);
    g_ptr_array_unref(run->searches);
    g_hash_table_unref(run->unresolved);
    g_hash_table_unref(run->widening);
    reporter_clear(&run->reporter);
    g_free(run);
}
