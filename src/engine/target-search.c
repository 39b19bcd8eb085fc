/* Turning one target of a request into VMs. */
#include "engine/target-search.h"

#include "engine/uri-scheme.h"

#include <string.h>

/* With a "Host *.vm" section in its configuration, ssh passes us names that end in this. If no VM
 * has such a name, the search tries it without the ending. */
#define HOST_SUFFIX ".vm"

enum {
    /* The pause between tries is the time spent so far, divided by this and kept within the bounds
     * below. */
    ELAPSED_DIVISOR = 20,
    SHORTEST_PAUSE_MS = 250,
    SHORTEST_SOCKET_PAUSE_MS = 20, /* trying a socket troubles no server */
    LONGEST_PAUSE_MS = 2000,
    MAX_IDS_SHOWN = 8,
    /* Waiting for a VM takes about 4 KB of memory, so this bounds what one pattern can cost. */
    MAX_VMS_OF_PATTERN = 20000,
};

struct TargetSearch {
    Engine *engine;
    Settings *settings;
    WaitReporter *wait_reporter;
    const GuestipRequest *request;
    const TargetSearchListener *listener;
    guint target;
    const char *uri;
    const char *text;
    char *short_text;      /* text without HOST_SUFFIX; NULL if it has none */
    bool tries_short_text; /* in the find that is under way or due */
    bool found_by_short_text;

    Hypervisor *hypervisor;
    Timer timer;
    GList link;             /* in the hypervisor's searches, while active */
    TargetSearch **pending; /* the find's way back to us; cleared if we stop */
    bool again;             /* the inventory changed during that find */
    bool reached;           /* the hypervisor has answered, if only with an error */

    VmReporter *reporter; /* NULL once a VM has been found */
    GError *last_error;
};

/* An active search is woken when the hypervisor's inventory changes. */
static void set_active(TargetSearch *search, bool active)
{
    if (!search->hypervisor || active == (search->link.data != NULL))
        return;

    if (active)
        g_queue_push_tail_link(&search->hypervisor->searches, &search->link);
    else
        g_queue_unlink(&search->hypervisor->searches, &search->link);
    search->link.data = active ? &search->timer : NULL;
}

void target_search_stop(TargetSearch *search)
{
    set_active(search, false);
    timer_stop(&search->timer);
    if (search->pending)
        *g_steal_pointer(&search->pending) = NULL;
}

static uint64_t shortest_pause_ms(const TargetSearch *search)
{
    if (uri_is_socket(search->uri))
        return SHORTEST_SOCKET_PAUSE_MS;
    return MAX(search->hypervisor->backend->find_pause_ms, SHORTEST_PAUSE_MS);
}

void target_search_continue(TargetSearch *search)
{
    const uint64_t shortest = shortest_pause_ms(search);
    const uint64_t pause = wait_reporter_elapsed_ms(search->wait_reporter) / ELAPSED_DIVISOR;

    set_active(search, true);
    timer_start_within(&search->timer,
                       search->again ? 0 : MILLISECONDS(CLAMP(pause, shortest, LONGEST_PAUSE_MS)));
}

/* Errors */

/* Whether trying again cannot help. A hypervisor that has never answered is probably a wrong URI,
 * whereas one that has answered before may come back. */
static bool is_lasting(const TargetSearch *search, const GError *error)
{
    const GuestipRequest *request = search->request;

    if (error_is(error, REASON_NO_SUCH_VM))
        return !request_awaits_start(request);
    if (error_is(error, REASON_UNREACHABLE))
        return !search->reached && !(request_awaits_start(request) && uri_is_socket(search->uri));
    return error_is_refusal(error) || error_is(error, REASON_AMBIGUOUS_VM) ||
           error_is(error, REASON_UNSUPPORTED);
}

static void give_up(TargetSearch *search, GuestipStatus status, const GError *error)
{
    target_search_stop(search);
    if (!search->reporter)
        search->reporter = vm_reporter_new(search->wait_reporter, search->target, search->text);
    vm_reporter_send_error_result(search->reporter, status, error);
    g_clear_pointer(&search->reporter, vm_reporter_free);
    search->listener->gave_up(search->listener->data, search, error_reason(error));
}

/* Takes over the error. */
static void keep_trying_after(TargetSearch *search, GuestipStatus status, GError *error)
{
    g_clear_error(&search->last_error);
    search->last_error = error;
    if (search->reporter)
        vm_reporter_send_error_change(search->reporter, status, error);
    target_search_continue(search);
}

static void handle_error(TargetSearch *search, GError *error)
{
    const bool lasting = is_lasting(search, error);
    const GuestipStatus status = lasting ? GUESTIP_STATUS_FAILED : GUESTIP_STATUS_NOT_READY;
    const bool ends = search->request->mode == GUESTIP_MODE_WATCH
                          ? error_is_refusal(error)
                          : lasting || request_is_one_look(search->request);

    if (ends) {
        give_up(search, status, error);
        g_error_free(error);
    } else {
        keep_trying_after(search, status, error);
    }
}

static GError *nothing_found(const TargetSearch *search, const FindResult *found, bool some_are_off)
{
    const char *tagged = search->request->tags->len > 0 ? " with those tags" : "";
    g_autofree char *place = search->uri ? g_strconcat(" at ", search->uri, NULL) : g_strdup("");
    const char *what = found->by_pattern ? "matches that pattern" : "has that name or id";
    const bool could_await = request_could_await_start(search->request);
    GError *error = g_error_new(REASON_ERROR, REASON_NO_SUCH_VM, "No %sVM%s%s %s.%s%s%s",
                                some_are_off ? "running " : "", tagged, place, what,
                                found->note ? " " : "", found->note ? found->note : "",
                                could_await ? "" : " 'guestip list' shows the VMs there.");

    return could_await ? error_advise(error, ADVICE_AWAIT_NEW_VM, NULL) : error;
}

/* Turns "nothing listens on the socket" into REASON_UNREACHABLE, and takes over the error. With no
 * hypervisor to ask, a VM that is off cannot be told from a wrong path. */
static GError *socket_not_found(const TargetSearch *search, GError *absence)
{
    absence->code = REASON_UNREACHABLE;
    if (request_could_await_start(search->request))
        error_advise(absence, ADVICE_AWAIT_SOCKET, NULL);
    return absence;
}

static GError *too_many_found(const FindResult *found)
{
    g_autoptr(GString) ids = g_string_new(NULL);

    for (guint i = 0; i < MIN(found->vms->len, MAX_IDS_SHOWN); i++)
        g_string_append_printf(ids, "%s%s", i ? ", " : "", ((FoundVm *)found->vms->pdata[i])->id);
    return g_error_new(REASON_ERROR, REASON_AMBIGUOUS_VM, "Give one of their %u ids: %s%s.",
                       found->vms->len, ids->str, found->vms->len > MAX_IDS_SHOWN ? ", ..." : "");
}

/* Finding */

static bool is_on(const TargetSearch *search, const FoundVm *vm)
{
    return !vm->off;
}

/* Proxmox treats tags that differ only in letter case as the same. */
static bool has_tag(const FoundVm *vm, const char *wanted)
{
    for (char **tag = vm->labels.tags; tag && *tag; tag++) {
        if (g_ascii_strcasecmp(*tag, wanted) == 0)
            return true;
    }
    return false;
}

static bool has_all_tags(const TargetSearch *search, const FoundVm *vm)
{
    const GPtrArray *tags = search->request->tags;

    for (guint i = 0; i < tags->len; i++) {
        if (!has_tag(vm, tags->pdata[i]))
            return false;
    }
    return true;
}

/* Removes the VMs that fail the test, and returns whether there were any. */
static bool keep_only(const TargetSearch *search, FindResult *found,
                      bool (*is_kept)(const TargetSearch *, const FoundVm *))
{
    void **vms = found->vms->pdata;
    const guint n_all = found->vms->len;
    guint n_kept = 0;

    for (guint i = 0; i < n_all; i++) {
        FoundVm *vm = vms[i];
        if (is_kept(search, vm)) {
            vms[i] = vms[n_kept];
            vms[n_kept++] = vm;
        }
    }
    g_ptr_array_set_size(found->vms, (gint)n_kept);
    return n_kept < n_all;
}

/* Removes the VMs that the request does not want. Returns an error if the rest will not do. */
static GError *check_found(const TargetSearch *search, FindResult *found)
{
    keep_only(search, found, has_all_tags);
    const bool some_are_off = found->by_pattern && search->request->mode == GUESTIP_MODE_GET &&
                              keep_only(search, found, is_on);

    if (found->vms->len == 0)
        return nothing_found(search, found, some_are_off);
    if (found->vms->len > 1 && !found->by_pattern)
        return too_many_found(found);
    if (found->vms->len > MAX_VMS_OF_PATTERN)
        return g_error_new(REASON_ERROR, REASON_UNSUPPORTED,
                           "The pattern matches %u VMs, which is over the limit of %d. Give a "
                           "narrower one.",
                           found->vms->len, MAX_VMS_OF_PATTERN);
    return NULL;
}

static void on_found(GObject *source, GAsyncResult *task, void *data)
{
    g_autofree TargetSearch **pending = data;
    TargetSearch *search = *pending;
    if (!search)
        return;

    GError *error = NULL;
    g_autoptr(FindResult) found = g_task_propagate_pointer(G_TASK(task), &error);
    search->pending = NULL;
    if (error_is(error, REASON_NOT_RUNNING) && uri_is_socket(search->uri))
        error = socket_not_found(search, error);
    search->reached |= !error_is(error, REASON_UNREACHABLE);
    search->found_by_short_text = search->tries_short_text;
    search->tries_short_text =
        found && found->vms->len == 0 && search->short_text && !search->tries_short_text;
    if (search->tries_short_text) {
        timer_start(&search->timer, 0);
        return;
    }

    if (found && search->reporter)
        search->reporter->from_pattern = found->by_pattern;
    if (found)
        error = check_found(search, found);
    if (error) {
        handle_error(search, error);
        return;
    }

    target_search_stop(search);
    search->listener->found(search->listener->data, search, g_steal_pointer(&found));
}

static void try_to_find(void *data)
{
    TargetSearch *search = data;

    search->again = search->pending != NULL;
    if (search->again)
        return;

    g_autoptr(GError) error = NULL;
    if (!search->hypervisor)
        search->hypervisor =
            engine_get_hypervisor(search->engine, search->uri, search->settings, &error);
    if (search->hypervisor && search->request->tags->len > 0 &&
        !search->hypervisor->backend->has_tags)
        error = error_advise(
            g_error_new(REASON_ERROR, REASON_UNSUPPORTED, "Only Proxmox's tags can be asked for."),
            ADVICE_DROP_TAGS, NULL);
    if (error) {
        give_up(search, GUESTIP_STATUS_FAILED, error);
        return;
    }

    set_active(search, true);
    search->pending = g_memdup2(&search, sizeof(TargetSearch *));
    search->hypervisor->backend->find(search->hypervisor->connection,
                                      search->tries_short_text ? search->short_text : search->text,
                                      g_task_new(NULL, NULL, on_found, search->pending));
}

static char *without_host_suffix(const char *text)
{
    if (!text || !g_str_has_suffix(text, HOST_SUFFIX) || g_str_equal(text, HOST_SUFFIX))
        return NULL;
    return g_strndup(text, strlen(text) - strlen(HOST_SUFFIX));
}

TargetSearch *target_search_new(Engine *engine, Settings *settings, WaitReporter *wait_reporter,
                                guint target, const TargetSearchListener *listener)
{
    const Target *wanted = wait_reporter->request->targets->pdata[target];
    TargetSearch *search = g_new0(TargetSearch, 1);

    search->engine = engine;
    search->settings = settings;
    search->wait_reporter = wait_reporter;
    search->request = wait_reporter->request;
    search->listener = listener;
    search->target = target;
    search->uri = wanted->uri ? wanted->uri : settings->values[GUESTIP_SETTING_URI];
    search->text = wanted->vm ? wanted->vm : search->uri;
    search->short_text = without_host_suffix(wanted->vm);
    search->reporter = vm_reporter_new(wait_reporter, target, search->text);
    timer_init(&search->timer, engine->loop, try_to_find, search);
    timer_start(&search->timer, 0);
    return search;
}

void target_search_free(TargetSearch *search)
{
    target_search_stop(search);
    g_clear_pointer(&search->reporter, vm_reporter_free);
    g_clear_error(&search->last_error);
    g_free(search->short_text);
    g_free(search);
}

Hypervisor *target_search_hypervisor(const TargetSearch *search)
{
    return search->hypervisor;
}

VmReporter *target_search_take_reporter(TargetSearch *search, const FoundVm *vm, bool from_pattern)
{
    VmReporter *reporter = search->reporter
                               ? g_steal_pointer(&search->reporter)
                               : vm_reporter_new(search->wait_reporter, search->target, vm->name);
    vm_reporter_identify(reporter, vm->name, vm->id);
    reporter->labels = labels_copy(&vm->labels);
    reporter->from_pattern = from_pattern;
    if (search->found_by_short_text)
        reporter->host_name = from_pattern ? g_strconcat(vm->name, HOST_SUFFIX, NULL)
                                           : g_utf8_make_valid(search->text, -1);
    return reporter;
}

void target_search_start_over(TargetSearch *search, VmReporter *reporter, const GError *why)
{
    search->reporter = reporter;
    vm_reporter_identify(reporter, search->text, NULL);
    keep_trying_after(search, GUESTIP_STATUS_NOT_READY, g_error_copy(why));
}

void target_search_cut_short(TargetSearch *search, GuestipStatus status)
{
    target_search_stop(search);
    if (!search->reporter)
        return;

    if (!search->last_error)
        search->last_error =
            g_error_new(REASON_ERROR, REASON_UNREACHABLE,
                        "%s has not answered. Check the URI, and that the server is "
                        "up and no firewall drops the connection.",
                        search->uri ? search->uri : "libvirt");
    vm_reporter_send_error_result(search->reporter, status, search->last_error);
    g_clear_pointer(&search->reporter, vm_reporter_free);
}
