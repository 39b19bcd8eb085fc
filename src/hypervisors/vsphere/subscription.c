/* Keeps an inventory up to date through one long poll. */
#include "hypervisors/vsphere/subscription.h"

#include <string.h>

enum {
    /* Short enough for a proxy's idle limit; each poll also keeps the session alive. */
    POLL_SECONDS = 45,
    /* Left to itself, a server may send more at once than a reply's limit allows. */
    VMS_PER_PAGE = 100,
    /* A server that ends polls early, with nothing to say, is not asked more often than this. */
    EMPTY_POLL_PAUSE_MS = 250,
    /* News is judged and reported before the next poll is sent. */
    NEWS_HEAD_START_MS = 5,
    /* A cancellation can overtake the poll that it is meant for. */
    CANCEL_AGAIN_MS = 500,

    SHORTEST_PAUSE_MS = 100,
    LONGEST_PAUSE_MS = 5000,
    /* Failed logins lock the account. */
    PAUSE_AFTER_REFUSAL_S = 60,
    /* A session that lasted this long has made up for earlier failures. */
    HEALTHY_SESSION_S = 10,
};

/* What is made on the server, in this order. */
typedef enum {
    COLLECTOR,
    ALL_VMS,
    FOLLOWED_VMS,
    SUMMARY_FILTER,
    DETAILS_FILTER,
    N_OBJECTS,
} Object;

/* What lasts as long as one session. */
typedef struct {
    bool begun;
    int64_t begun_at;
    char *objects[N_OBJECTS];
    Object n_objects;
    bool lacks_new_properties;

    char *version;
    bool is_whole;  /* the last reply was not truncated */
    bool was_whole; /* some reply was not */
    bool is_behind; /* the next poll must not wait */
    bool is_catching_up;
    bool is_waiting; /* the poll under way may be held by the server */
    int64_t polled_at;

    Inventory *inventory;
    GString *additions; /* to FOLLOWED_VMS, not yet sent */
} Run;

struct Feed {
    Session *session;
    Loop *loop;
    FeedListener listener;
    Run run;

    GError *error;
    int64_t last_pause;
    Timer pause;
    Timer next_poll;
    Timer cancellation;
    Timer addition;
};

static void clear_run(Feed *feed)
{
    Run *run = &feed->run;

    timer_stop(&feed->next_poll);
    timer_stop(&feed->cancellation);
    timer_stop(&feed->addition);
    for (int i = 0; i < N_OBJECTS; i++)
        g_free(run->objects[i]);
    g_free(run->version);
    g_clear_pointer(&run->inventory, vsphere_inventory_free);
    if (run->additions)
        g_string_free(run->additions, true);
    *run = (Run){ 0 };
}

/* Trouble */

static int64_t next_pause(Feed *feed)
{
    if (error_is_refusal(feed->error))
        return SECONDS(PAUSE_AFTER_REFUSAL_S);
    if (feed->run.was_whole &&
        loop_now(feed->loop) - feed->run.begun_at > SECONDS(HEALTHY_SESSION_S))
        feed->last_pause = 0;

    feed->last_pause = CLAMP(2 * feed->last_pause, MILLISECONDS(SHORTEST_PAUSE_MS),
                             MILLISECONDS(LONGEST_PAUSE_MS));
    return feed->last_pause;
}

void feed_fail(Feed *feed, const GError *error)
{
    const bool has_expired =
        feed->run.was_whole && (g_error_matches(error, FAULT_ERROR, FAULT_STATE_LOST) ||
                                g_error_matches(error, FAULT_ERROR, FAULT_NOT_FOUND));

    g_clear_error(&feed->error);
    if (!has_expired)
        feed->error = soap_error_to_reason(error);
    timer_start(&feed->pause, next_pause(feed));

    clear_run(feed);
    vsphere_session_end(feed->session);
    feed->listener.lost(feed->listener.data, feed->error);
}

static void fail_for_lack_of(Feed *feed, const char *what)
{
    g_autoptr(GError) error =
        g_error_new(REASON_ERROR, REASON_BAD_REPLY, "vSphere's reply lacks %s.", what);
    feed_fail(feed, error);
}

static void on_rested(void *data)
{
    Feed *feed = data;
    feed->listener.rested(feed->listener.data);
}

/* Polling */

static void on_updates(const xmlNode *updates, const GError *error, void *data);

static void poll_now(void *data)
{
    Feed *feed = data;
    Run *run = &feed->run;

    run->is_catching_up |= run->is_behind;
    run->is_behind = false;
    run->is_waiting = run->is_whole && !run->is_catching_up;
    run->polled_at = loop_now(feed->loop);

    const int seconds = run->is_waiting ? POLL_SECONDS : 0;
    g_autoptr(GString) arguments = g_string_new(NULL);
    soap_add_text(arguments, "version", run->version ? run->version : "");
    g_string_append_printf(arguments,
                           "<options><maxWaitSeconds>%d</maxWaitSeconds>"
                           "<maxObjectUpdates>%d</maxObjectUpdates></options>",
                           seconds, VMS_PER_PAGE);

    const Call call = { "WaitForUpdatesEx", "PropertyCollector", run->objects[COLLECTOR],
                        arguments->str, seconds };
    vsphere_session_call(feed->session, &call, on_updates, feed);
}

static void schedule_poll(Feed *feed, bool had_news)
{
    const Run *run = &feed->run;
    const int64_t spent = loop_now(feed->loop) - run->polled_at;

    if (run->is_behind || !run->is_whole)
        timer_start(&feed->next_poll, 0);
    else if (had_news)
        timer_start(&feed->next_poll, MILLISECONDS(NEWS_HEAD_START_MS));
    else
        timer_start(&feed->next_poll, MAX(0, MILLISECONDS(EMPTY_POLL_PAUSE_MS) - spent));
}

static bool take_updates(Feed *feed, const xmlNode *updates)
{
    Run *run = &feed->run;
    const char *version = soap_field(updates, "version");
    g_autoptr(GError) error = NULL;

    if (!version) {
        fail_for_lack_of(feed, "the version of its updates");
        return false;
    }
    if (!vsphere_inventory_apply(run->inventory, updates, run->objects[DETAILS_FILTER], &error)) {
        feed_fail(feed, error);
        return false;
    }
    g_free(run->version);
    run->version = g_strdup(version);
    return true;
}

static void on_updates(const xmlNode *updates, const GError *error, void *data)
{
    Feed *feed = data;
    Run *run = &feed->run;
    const bool was_waiting = run->is_waiting;

    run->is_waiting = false;
    timer_stop(&feed->cancellation);
    if (g_error_matches(error, FAULT_ERROR, FAULT_CANCELLED)) {
        schedule_poll(feed, false);
        return;
    }
    if (error) {
        feed_fail(feed, error);
        return;
    }
    if (updates && !take_updates(feed, updates))
        return;

    run->is_whole = !soap_flag(updates, "truncated");
    run->was_whole |= run->is_whole;
    run->is_catching_up &= !run->is_whole;
    schedule_poll(feed, !was_waiting || xml_child(updates, "filterSet"));

    if (feed_inventory(feed)) {
        g_clear_error(&feed->error);
        feed->listener.updated(feed->listener.data);
        vsphere_inventory_forget_news(run->inventory);
    }
}

static void on_side_call(const xmlNode *result, const GError *error, void *feed)
{
    if (error)
        feed_fail(feed, error);
}

static void cancel_poll(void *data)
{
    Feed *feed = data;
    const Call call = { "CancelWaitForUpdates", "PropertyCollector",
                        .id = feed->run.objects[COLLECTOR] };

    vsphere_session_call(feed->session, &call, on_side_call, feed);
    timer_start(&feed->cancellation, MILLISECONDS(CANCEL_AGAIN_MS));
}

/* Following */

static void send_additions(void *data)
{
    Feed *feed = data;
    const Call call = { "ModifyListView", "ListView", feed->run.objects[FOLLOWED_VMS],
                        .arguments = feed->run.additions->str };

    vsphere_session_call(feed->session, &call, on_side_call, feed);
    g_string_truncate(feed->run.additions, 0);
}

void feed_follow(Feed *feed, Machine *machine)
{
    if (machine->followed)
        return;

    machine->followed = true;
    soap_add_reference(feed->run.additions, "add", "VirtualMachine", machine->id);
    /* Not at once, so that VMs which were found together go in one call. */
    timer_start_within(&feed->addition, MILLISECONDS(1));
}

/* Setting up */

static void add_filter_spec(GString *xml, unsigned properties, const char *view_type,
                            const char *view)
{
    g_string_append(xml, "<spec><propSet><type>VirtualMachine</type>");
    machine_add_paths(xml, properties);
    g_string_append(xml, "</propSet><objectSet>");
    soap_add_reference(xml, "obj", view_type, view);
    g_string_append_printf(xml,
                           "<skip>true</skip><selectSet xsi:type=\"TraversalSpec\"><type>%s</type>"
                           "<path>view</path></selectSet></objectSet></spec>"
                           "<partialUpdates>false</partialUpdates>",
                           view_type);
}

static unsigned detail_properties(const Feed *feed)
{
    const char *version = vsphere_session_services(feed->session)->api_version;
    const bool is_new = strverscmp(version, "7.0.2") >= 0 && !feed->run.lacks_new_properties;

    return PROPERTIES_DETAILS | (is_new ? PROPERTIES_SINCE_7_0_2 : 0);
}

static Call call_to_make(const Feed *feed, Object object, GString *arguments)
{
    const Services *services = vsphere_session_services(feed->session);
    char *const *objects = feed->run.objects;

    switch (object) {
    case COLLECTOR:
        return (Call){ "CreatePropertyCollector", "PropertyCollector",
                       .id = services->property_collector };
    case ALL_VMS:
        soap_add_reference(arguments, "container", "Folder", services->root_folder);
        g_string_append(arguments, "<type>VirtualMachine</type><recursive>true</recursive>");
        return (Call){ "CreateContainerView", "ViewManager", .id = services->view_manager };
    case FOLLOWED_VMS:
        return (Call){ "CreateListView", "ViewManager", .id = services->view_manager };
    case SUMMARY_FILTER:
        add_filter_spec(arguments, PROPERTIES_SUMMARY, "ContainerView", objects[ALL_VMS]);
        break;
    default:
        add_filter_spec(arguments, detail_properties(feed), "ListView", objects[FOLLOWED_VMS]);
        break;
    }
    return (Call){ "CreateFilter", "PropertyCollector", .id = objects[COLLECTOR] };
}

static void on_made(const xmlNode *result, const GError *error, void *data);

static void make_next_object(Feed *feed)
{
    if (feed->run.n_objects == N_OBJECTS) {
        poll_now(feed);
        return;
    }

    g_autoptr(GString) arguments = g_string_new(NULL);
    Call call = call_to_make(feed, feed->run.n_objects, arguments);
    call.arguments = arguments->str;
    vsphere_session_call(feed->session, &call, on_made, feed);
}

static void on_made(const xmlNode *result, const GError *error, void *data)
{
    Feed *feed = data;
    Run *run = &feed->run;

    if (g_error_matches(error, FAULT_ERROR, FAULT_INVALID_PROPERTY) && !run->lacks_new_properties) {
        run->lacks_new_properties = true;
        make_next_object(feed);
    } else if (error) {
        feed_fail(feed, error);
    } else if (!result) {
        fail_for_lack_of(feed, "the object that it was asked to make");
    } else {
        run->objects[run->n_objects++] = g_strdup(xml_text(result));
        make_next_object(feed);
    }
}

static void on_logged_in(const xmlNode *result, const GError *error, void *feed)
{
    if (error)
        feed_fail(feed, error);
    else
        make_next_object(feed);
}

void feed_catch_up(Feed *feed)
{
    Run *run = &feed->run;

    if (feed_is_pausing(feed) || run->is_behind)
        return;
    run->is_behind = true;

    if (!run->begun) {
        run->begun = true;
        run->begun_at = loop_now(feed->loop);
        run->inventory = vsphere_inventory_new();
        run->additions = g_string_new(NULL);
        vsphere_session_log_in(feed->session, on_logged_in, feed);
    } else if (run->is_waiting) {
        cancel_poll(feed);
    } else if (timer_is_running(&feed->next_poll)) {
        timer_start_within(&feed->next_poll, 0);
    }
}

/* The feed itself */

Feed *feed_new(Session *session, Loop *loop, const FeedListener *listener)
{
    Feed *feed = g_new0(Feed, 1);

    feed->session = session;
    feed->loop = loop;
    feed->listener = *listener;
    timer_init(&feed->pause, loop, on_rested, feed);
    timer_init(&feed->next_poll, loop, poll_now, feed);
    timer_init(&feed->cancellation, loop, cancel_poll, feed);
    timer_init(&feed->addition, loop, send_additions, feed);
    return feed;
}

void feed_free(Feed *feed)
{
    clear_run(feed);
    timer_stop(&feed->pause);
    g_clear_error(&feed->error);
    g_free(feed);
}

Inventory *feed_inventory(const Feed *feed)
{
    const Run *run = &feed->run;
    return run->is_whole && !run->is_behind && !run->is_catching_up ? run->inventory : NULL;
}

const GError *feed_error(const Feed *feed)
{
    return feed->error;
}

bool feed_is_pausing(const Feed *feed)
{
    return timer_is_running(&feed->pause);
}
