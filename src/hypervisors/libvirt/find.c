/* Finds libvirt's domains by id, UUID, name or shell pattern. */
#include "hypervisors/libvirt/find.h"

#include "hypervisors/libvirt/connect/errors.h"
#include "hypervisors/libvirt/connect/uri.h"
#include "hypervisors/libvirt/reply-timer.h"
#include "util/pattern.h"

#include <string.h>

static void add_domain(FindResult *found, virDomain *domain)
{
    char uuid[VIR_UUID_STRING_BUFLEN];

    virDomainGetUUIDString(domain, uuid);
    find_result_add_vm(found, uuid, virDomainGetName(domain), (int)virDomainGetID(domain) < 0);
}

static bool is_uuid(const char *text)
{
    size_t digits = 0;

    for (; *text; text++) {
        if (g_ascii_isxdigit(*text))
            digits++;
        else if (*text != '-')
            return false;
    }
    return digits == 2 * VIR_UUID_BUFLEN;
}

/* Takes over the result of a virDomainLookup call, and adds it. That no domain was found is no
 * error. */
static bool add_result(FindResult *found, virDomain *result, GError **error)
{
    g_autoptr(virDomain) domain = result;

    if (domain) {
        add_domain(found, domain);
    } else if (virGetLastErrorCode() != VIR_ERR_NO_DOMAIN) {
        libvirt_set_error_from_last_call(error, "look the VM up");
        return false;
    }
    return true;
}

static bool add_exact(FindResult *found, virConnect *connection, const char *text, GError **error)
{
    guint64 id = 0;

    if (g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &id, NULL) &&
        !add_result(found, virDomainLookupByID(connection, (int)id), error))
        return false;
    if (found->vms->len == 0 && is_uuid(text) &&
        !add_result(found, virDomainLookupByUUIDString(connection, text), error))
        return false;
    return found->vms->len > 0 || add_result(found, virDomainLookupByName(connection, text), error);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(FoundVm *const *)a)->name, (*(FoundVm *const *)b)->name);
}

static bool add_matching(FindResult *found, virConnect *connection, const char *pattern,
                         GError **error)
{
    g_autofree virDomain **all = NULL;
    const int count = virConnectListAllDomains(connection, &all, 0);

    if (count < 0) {
        libvirt_set_error_from_last_call(error, "list its VMs");
        return false;
    }
    for (int i = 0; i < count; i++) {
        g_autoptr(virDomain) domain = all[i];
        if (pattern_matches(pattern, virDomainGetName(domain)))
            add_domain(found, domain);
    }
    g_ptr_array_sort(found->vms, compare_names);
    return true;
}

/* Explains the usual reason for a missing VM. For every user but root, libvirt's default URI leads
 * to a daemon of that user's own, which does not have the host's VMs. */
static char *explain_absence(virConnect *connection)
{
    g_autofree char *uri = virConnectGetURI(connection);
    g_autofree char *place = libvirt_uri_for_display(uri);

    if (!g_str_has_suffix(place, "/session"))
        return NULL;
    return g_strdup_printf("%s has only this user's own VMs; the host's are at qemu:///system.",
                           place);
}

static FindResult *find_domains(virConnect *connection, const char *text, GError **error)
{
    g_autoptr(FindResult) found = find_result_new();

    if (!add_exact(found, connection, text, error))
        return NULL;

    found->by_pattern = found->vms->len == 0 && text_is_pattern(text);
    if (found->by_pattern && !add_matching(found, connection, text, error))
        return NULL;
    if (found->vms->len == 0)
        found->note = explain_absence(connection);
    return g_steal_pointer(&found);
}

typedef struct {
    WorkerJob job;
    LibvirtHost *host;
    char *text;
    FindResult *found;
    GError *error;
    ReplyTimer reply_timer;

    /* Only the event loop uses these. */
    Connection *connection;
    GTask *task; /* NULL once it has been completed */
    GList link;
} FindJob;

static bool search_on_connection(virConnect *connection, const LibvirtHostInfo *host_info,
                                 void *data, GError **error)
{
    FindJob *search = data;

    libvirt_reply_timer_note_sent(&search->reply_timer);
    search->found = find_domains(connection, search->text, error);
    return search->found != NULL;
}

static void run_search(WorkerJob *job)
{
    FindJob *search = (FindJob *)job;
    libvirt_host_call(search->host, POOL_QUERY, search_on_connection, search, &search->error);
}

/* Takes the search off the connection's list, and returns its task for the caller to complete. */
static GTask *take_task(FindJob *search)
{
    g_queue_unlink(&search->connection->searches, &search->link);
    return g_steal_pointer(&search->task);
}

static void finish_search(WorkerJob *job)
{
    FindJob *search = (FindJob *)job;

    libvirt_reply_timer_stop(&search->reply_timer);
    if (!search->task)
        return;
    if (search->found)
        task_give_find_result(take_task(search), g_steal_pointer(&search->found));
    else
        task_give_error(take_task(search), g_steal_pointer(&search->error));
}

static void on_overdue(void *data)
{
    FindJob *search = data;
    task_give_error(take_task(search), libvirt_reply_timer_error(&search->reply_timer));
}

static void free_search(WorkerJob *job)
{
    FindJob *search = (FindJob *)job;

    g_clear_pointer(&search->found, find_result_free);
    g_clear_error(&search->error);
    libvirt_host_unref(search->host);
    g_free(search->text);
    g_free(search);
}

void libvirt_find(Connection *connection, const char *text, GTask *task)
{
    static const WorkerJobType type = { run_search, finish_search, free_search };
    FindJob *search = g_new(FindJob, 1);

    *search = (FindJob){
        .job.type = &type,
        .host = libvirt_host_ref(connection->host),
        .text = g_strdup(text),
        .connection = connection,
        .task = task,
        .link.data = search,
    };
    g_queue_push_tail_link(&connection->searches, &search->link);
    libvirt_reply_timer_start(&search->reply_timer, connection, POOL_QUERY, on_overdue, search);
    workers_submit(connection->workers, POOL_QUERY, &search->job);
}

void libvirt_find_abandon_all(Connection *connection)
{
    for (FindJob *search; (search = g_queue_peek_head(&connection->searches));) {
        libvirt_reply_timer_stop(&search->reply_timer);
        task_fail(take_task(search), REASON_UNREACHABLE, "The client is closing.");
    }
}
