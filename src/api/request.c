/* Implements the calls that build and check a GuestipRequest. */
#include "api/request.h"

#include "api/error.h"
#include "engine/uri-scheme.h"
#include "util/duration.h"
#include "util/reason.h"

#include <string.h>

G_STATIC_ASSERT((int)GUESTIP_FAMILY_EITHER == (int)FAMILY_EITHER &&
                (int)GUESTIP_FAMILY_IPV4 == (int)FAMILY_IPV4 &&
                (int)GUESTIP_FAMILY_IPV6 == (int)FAMILY_IPV6);

enum {
    WAIT_TIMEOUT_MS = GUESTIP_DEFAULT_WAIT_MINUTES * 60 * 1000,
    LOOK_TIMEOUT_MS = 10 * 1000
};

static void *target_copy(const void *original, void *data)
{
    Target *target = g_new0(Target, 1);
    target->uri = g_strdup(((const Target *)original)->uri);
    target->vm = g_strdup(((const Target *)original)->vm);
    return target;
}

static void target_free(void *data)
{
    Target *target = data;
    g_free(target->uri);
    g_free(target->vm);
    g_free(target);
}

static void *tag_copy(const void *tag, void *data)
{
    return g_strdup(tag);
}

GuestipRequest *guestip_request_new(GuestipMode mode)
{
    GuestipRequest *request = g_new0(GuestipRequest, 1);
    request->mode = mode;
    request->targets = g_ptr_array_new_with_free_func(target_free);
    request->tags = g_ptr_array_new_with_free_func(g_free);
    request->criteria = criteria_new();
    if (mode != GUESTIP_MODE_WATCH)
        request->timeout_ms = request_is_one_look(request) ? LOOK_TIMEOUT_MS : WAIT_TIMEOUT_MS;
    return request;
}

GuestipRequest *request_copy(const GuestipRequest *request)
{
    GuestipRequest *copy = g_memdup2(request, sizeof *request);
    copy->targets = g_ptr_array_copy(request->targets, target_copy, NULL);
    copy->tags = g_ptr_array_copy(request->tags, tag_copy, NULL);
    copy->criteria = criteria_copy(request->criteria);
    return copy;
}

void guestip_request_free(GuestipRequest *request)
{
    if (!request)
        return;
    g_ptr_array_unref(request->targets);
    g_ptr_array_unref(request->tags);
    criteria_free(request->criteria);
    g_free(request);
}

static bool check_target(const char *uri, const char *vm, GError **error)
{
    if (uri && !uri_check(uri, error))
        return false;
    if (vm ? *vm != '\0' : !uri || uri_is_socket(uri))
        return true;
    if (!uri)
        return refuse_usage(error, vm, "is not a VM's name, id or pattern");

    /* The message leaves out the URI's query, since people put secrets there. */
    g_autofree char *shown = g_strndup(uri, strcspn(uri, "?"));
    return refuse_usage(error, shown, "names no VM: add '#' and a name, an id or a pattern");
}

bool guestip_request_add_vm(GuestipRequest *request, const char *uri, const char *vm,
                            GuestipError **error)
{
    GError *cause = NULL;
    if (check_target(uri, vm, &cause))
        g_ptr_array_add(request->targets, target_copy(&(Target){ (char *)uri, (char *)vm }, NULL));
    return error_propagate(error, cause);
}

bool guestip_request_add_target(GuestipRequest *request, const char *target, GuestipError **error)
{
    const char *hash = strchr(target, '#');
    g_autofree char *uri = hash ? g_strndup(target, hash - target) : g_strdup(target);

    if (!uri_has_scheme(uri))
        return guestip_request_add_vm(request, NULL, target, error);

    /* The whole target is checked before it is split. Otherwise a '#' in a password would leave the
     * rest of the password to be printed as the VM's name. */
    GError *cause = NULL;
    if (!uri_check(target, &cause))
        return error_propagate(error, cause);
    return guestip_request_add_vm(request, uri, hash ? hash + 1 : NULL, error);
}

bool guestip_request_add_tag(GuestipRequest *request, const char *tag, GuestipError **error)
{
    GError *cause = NULL;
    if (*tag && !strpbrk(tag, ";, "))
        g_ptr_array_add(request->tags, g_strdup(tag));
    else
        refuse_usage(&cause, tag, "is not one tag");
    return error_propagate(error, cause);
}

bool guestip_request_add_condition(GuestipRequest *request, const char *selector,
                                   GuestipError **error)
{
    GError *cause = NULL;
    criteria_add_condition(request->criteria, selector, &cause);
    return error_propagate(error, cause);
}

bool guestip_request_add_rule(GuestipRequest *request, GuestipFamily family, const char *rule,
                              GuestipError **error)
{
    if (family != GUESTIP_FAMILY_EITHER && family != GUESTIP_FAMILY_IPV4 &&
        family != GUESTIP_FAMILY_IPV6)
        return error_set_invalid(error, "the rule's family is not a GuestipFamily");

    GError *cause = NULL;
    criteria_add_rule(request->criteria, (Family)family, rule, &cause);
    return error_propagate(error, cause);
}

bool guestip_request_add_ignored(GuestipRequest *request, const char *blocks, GuestipError **error)
{
    GError *cause = NULL;
    criteria_add_ignored(request->criteria, blocks, &cause);
    return error_propagate(error, cause);
}

bool guestip_request_add_mac(GuestipRequest *request, const char *mac, GuestipError **error)
{
    GError *cause = NULL;
    criteria_add_mac(request->criteria, mac, &cause);
    return error_propagate(error, cause);
}

bool guestip_request_add_sources(GuestipRequest *request, const char *sources, GuestipError **error)
{
    GError *cause = NULL;
    criteria_add_sources(request->criteria, sources, &cause);
    return error_propagate(error, cause);
}

void guestip_request_set_second_best(GuestipRequest *request, bool allowed)
{
    request->criteria->second_best = allowed ? SECOND_BEST_ALLOWED : SECOND_BEST_FORBIDDEN;
}

void guestip_request_set_routable(GuestipRequest *request, bool routable)
{
    request->criteria->routable = routable;
}

void guestip_request_set_settle(GuestipRequest *request, uint64_t milliseconds)
{
    request->settle_ms = MIN(milliseconds, MAX_DURATION_MS);
}

void guestip_request_set_port(GuestipRequest *request, uint16_t port)
{
    request->port = port;
}

void guestip_request_set_ssh(GuestipRequest *request, bool ssh)
{
    request->ssh = ssh;
}

void guestip_request_set_host_keys(GuestipRequest *request, GuestipHostKeys host_keys)
{
    request->host_keys = host_keys;
}

void guestip_request_set_cloud_init(GuestipRequest *request, bool cloud_init)
{
    request->criteria->cloud_init = cloud_init;
}

void guestip_request_set_await_start(GuestipRequest *request, bool await_start)
{
    request->await_start = await_start;
}

void guestip_request_set_new_boot(GuestipRequest *request, bool new_boot)
{
    request->new_boot = new_boot;
}

void guestip_request_set_count(GuestipRequest *request, size_t count)
{
    request->count = count;
}

void guestip_request_set_timeout(GuestipRequest *request, uint64_t milliseconds)
{
    request->timeout_ms = MIN(milliseconds, MAX_DURATION_MS);
}

void guestip_request_set_trace(GuestipRequest *request, bool trace)
{
    request->trace = trace;
}

static const Target *target_at(const GuestipRequest *request, size_t index)
{
    static const Target none;
    return index < request->targets->len ? request->targets->pdata[index] : &none;
}

const char *guestip_request_get_target_uri(const GuestipRequest *request, size_t index)
{
    return target_at(request, index)->uri;
}

const char *guestip_request_get_target_vm(const GuestipRequest *request, size_t index)
{
    return target_at(request, index)->vm;
}

bool request_check_settings(const GuestipRequest *request, GuestipError **error)
{
    if ((unsigned)request->mode > GUESTIP_MODE_WATCH)
        return error_set_invalid(error, "the request's mode is not a GuestipMode");
    if ((unsigned)request->host_keys > GUESTIP_HOST_KEYS_OPTIONAL)
        return error_set_invalid(error, "the request's host keys are not a GuestipHostKeys");
    if (request_is_one_look(request) && (request->settle_ms > 0 || request->await_start))
        return error_set_invalid(error, "one look cannot wait for a VM to settle or to start");
    if (request_is_one_look(request) && request->new_boot)
        return error_set_invalid(error, "one look cannot wait for a new boot");
    return true;
}

bool guestip_request_validate(const GuestipRequest *request, GuestipError **error)
{
    if (!request_check_settings(request, error))
        return false;

    /* A watch is of use even if no VM ever becomes ready. */
    if (request->mode != GUESTIP_MODE_WAIT || request->timeout_ms == 0 ||
        request->settle_ms < request->timeout_ms)
        return true;

    g_autoptr(GString) problem = g_string_new("no address can settle for ");
    duration_append(problem, request->settle_ms);
    g_string_append(problem, " within the time limit of ");
    duration_append(problem, request->timeout_ms);
    return error_set_invalid(error, problem->str);
}
