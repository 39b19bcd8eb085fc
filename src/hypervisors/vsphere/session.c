/* Keeps a session with vCenter or ESXi, and makes the calls in it. */
#include "hypervisors/vsphere/session.h"

#include "http/http.h"
#include "hypervisors/vsphere/login.h"
#include "hypervisors/vsphere/reply-filter.h"

#include <libxml/parser.h>
#include <string.h>

enum {
    CALL_LIMIT_S = 30,
    /* A poll that the server holds on purpose may take this much longer than it was asked to. */
    POLL_MARGIN_S = 10,
    SHORTEST_LOGOUT_LIMIT_MS = 130,
    LONGEST_LOGOUT_LIMIT_MS = 2000,
};

/* Calls name this version of the API until the server has told its own. */
static const char first_api_version[] = "6.0";
static const char cookie_prefix[] = "vmware_soap_session=";

struct VsphereSession {
    HttpClient *http;
    char *url;
    char *user;
    char *password;
    GPtrArray *secrets; /* the password, then the latest cookie's value: a server may quote them */

    VsphereServices services;
    char *cookie; /* "NAME=VALUE" while logged in; as secret as the password */
    GQueue pending_calls;

    VsphereCallDone logged_in;
    void *logged_in_data;
    int64_t login_began;
    int64_t first_call_took; /* connecting included; 0 until the server has answered */

    GTask *closing;
    Timer deadline;
};

/* A call under way. */
typedef struct {
    VsphereSession *session;
    GList link;
    HttpCall *http;
    VsphereReplyFilter filter;
    const char *method;
    VsphereCallDone done;
    void *data;
} PendingCall;

static bool call_is(const PendingCall *pending, const char *method)
{
    return g_str_equal(pending->method, method);
}

/* Replies */

static void keep_cookie(VsphereSession *session, const HttpResponse *response)
{
    unsigned position = 0;
    const char *value = NULL;

    while ((value = http_response_header(response, "Set-Cookie", &position))) {
        if (g_str_has_prefix(value, cookie_prefix) && http_header_is_valid("Cookie", value)) {
            g_free(session->cookie);
            session->cookie = g_strndup(value, strcspn(value, ";"));

            char *key = g_strdup(session->cookie + strlen(cookie_prefix));
            g_ptr_array_set_size(session->secrets, 1);
            g_ptr_array_add(session->secrets, g_strstrip(g_strdelimit(key, "\"", ' ')));
        }
    }
}

/* Explains a reply that is not SOAP by its status or its kind, which say more than the XML parser's
 * error. Gives NULL if they say nothing. */
static GError *explain_non_soap(const VsphereSession *session, const HttpResponse *response)
{
    const int status = response->status;
    g_autofree char *non_api = http_response_describe_non_api(response, session->secrets);

    if (status == 200 && !non_api)
        return NULL;

    g_autofree char *message =
        non_api ? g_steal_pointer(&non_api)
                : g_strdup_printf("The server answered with status %d, and no SOAP message. Check "
                                  "the URI, and that vSphere has finished starting.",
                                  status);
    if (status >= 500 || status == 429)
        return g_error_new_literal(PASSING_ERROR, REASON_UNREACHABLE, message);
    return g_error_new_literal(
        REASON_ERROR, status == 401 || status == 403 ? REASON_DENIED : REASON_BAD_REPLY, message);
}

static xmlDoc *read_reply(const PendingCall *pending, const HttpResponse *response, GError **error)
{
    g_autoptr(GError) failure = NULL;
    xmlDoc *reply = vsphere_soap_parse(response->body->str, response->body->len, pending->method,
                                       pending->session->secrets, &failure);

    if (reply) {
        if (call_is(pending, "Login"))
            keep_cookie(pending->session, response);
        return reply;
    }

    GError *non_api =
        failure->domain == VSPHERE_FAULT ? NULL : explain_non_soap(pending->session, response);
    g_propagate_error(error, non_api ? non_api : g_steal_pointer(&failure));
    return NULL;
}

static void log_out(VsphereSession *session);

static void on_response(const HttpResponse *response, const GError *http_error, void *data)
{
    g_autofree PendingCall *pending = data;
    VsphereSession *session = pending->session;
    g_autoptr(GError) error = NULL;
    g_autoptr(xmlDoc) reply = response ? read_reply(pending, response, &error) : NULL;

    g_queue_unlink(&session->pending_calls, &pending->link);
    if (session->closing)
        log_out(session);
    else if (pending->done)
        pending->done(reply ? vsphere_soap_result(reply) : NULL, response ? error : http_error,
                      pending->data);
}

/* Calls */

const VsphereServices *vsphere_session_services(const VsphereSession *session)
{
    return &session->services;
}

static void filter_reply(const char *bytes, size_t size, GString *body, void *filter)
{
    vsphere_reply_filter_add(filter, bytes, size, body);
}

void vsphere_session_call(VsphereSession *session, const VsphereCall *call, VsphereCallDone done,
                          void *data)
{
    const char *version = session->services.api_version;
    g_autofree char *action =
        g_strdup_printf("SOAPAction: \"urn:vim25/%s\"", version ? version : first_api_version);
    g_autofree char *cookie =
        session->cookie ? g_strconcat("Cookie: ", session->cookie, NULL) : NULL;
    g_autofree char *body =
        vsphere_soap_request(call->method, call->type, call->id, call->arguments);
    const char *const headers[] = { "Content-Type: text/xml; charset=utf-8", action, cookie, NULL };
    PendingCall *pending = g_new0(PendingCall, 1);
    const HttpRequest request = {
        .method = "POST",
        .url = session->url,
        .headers = headers,
        .body = body,
        .time_limit =
            SECONDS(call->wait_seconds > 0 ? call->wait_seconds + POLL_MARGIN_S : CALL_LIMIT_S),
        .filter = filter_reply,
        .filter_data = &pending->filter,
    };

    pending->session = session;
    pending->link.data = pending;
    pending->method = call->method;
    pending->done = done;
    pending->data = data;
    pending->http = http_send(session->http, &request, on_response, pending);
    g_queue_push_tail_link(&session->pending_calls, &pending->link);
}

/* Logging in */

static void services_clear(VsphereServices *services)
{
    g_free(services->root_folder);
    g_free(services->property_collector);
    g_free(services->view_manager);
    g_free(services->session_manager);
    g_free(services->search_index);
    g_free(services->api_version);
    *services = (VsphereServices){ 0 };
}

static bool services_read(VsphereServices *services, const xmlNode *content)
{
    const char *version = vsphere_soap_field(xml_child(content, "about"), "apiVersion");

    services->root_folder = g_strdup(vsphere_soap_field(content, "rootFolder"));
    services->property_collector = g_strdup(vsphere_soap_field(content, "propertyCollector"));
    services->view_manager = g_strdup(vsphere_soap_field(content, "viewManager"));
    services->session_manager = g_strdup(vsphere_soap_field(content, "sessionManager"));
    services->search_index = g_strdup(vsphere_soap_field(content, "searchIndex"));
    if (version && g_regex_match_simple("^[0-9][0-9a-z.]{0,30}\\z", version, 0, 0))
        services->api_version = g_strdup(version);

    return services->root_folder && services->property_collector && services->view_manager &&
           services->session_manager && services->search_index && services->api_version;
}

static void fail_login(VsphereSession *session, const char *message)
{
    g_autoptr(GError) error = g_error_new_literal(REASON_ERROR, REASON_BAD_REPLY, message);
    session->logged_in(NULL, error, session->logged_in_data);
}

static void on_login(const xmlNode *result, const GError *error, void *data)
{
    VsphereSession *session = data;

    if (error || session->cookie)
        session->logged_in(result, error, session->logged_in_data);
    else
        fail_login(session, "vSphere accepted the login, but set no session cookie. Check whether "
                            "a proxy drops it.");
}

static void on_service_content(const xmlNode *result, const GError *error, void *data)
{
    VsphereSession *session = data;

    if (error) {
        session->logged_in(NULL, error, session->logged_in_data);
        return;
    }
    if (!services_read(&session->services, result)) {
        fail_login(session, "The server's description of itself lacks parts that vCenter and ESXi "
                            "have. Check the URI.");
        return;
    }

    /* A later login may reuse a connection, and so says nothing of how long a new one takes. */
    if (session->first_call_took == 0)
        session->first_call_took = g_get_monotonic_time() - session->login_began;

    g_autoptr(GString) arguments = g_string_new(NULL);
    vsphere_soap_add_text(arguments, "userName", session->user);
    vsphere_soap_add_text(arguments, "password", session->password);

    const VsphereCall call = { "Login", "SessionManager", session->services.session_manager,
                               .arguments = arguments->str };
    vsphere_session_call(session, &call, on_login, session);
}

void vsphere_session_log_in(VsphereSession *session, VsphereCallDone done, void *data)
{
    const VsphereCall call = { "RetrieveServiceContent", "ServiceInstance",
                               .id = "ServiceInstance" };

    services_clear(&session->services);
    session->logged_in = done;
    session->logged_in_data = data;
    session->login_began = g_get_monotonic_time();
    vsphere_session_call(session, &call, on_service_content, session);
}

/* Logging out */

static void log_out(VsphereSession *session)
{
    const VsphereCall call = { "Logout", "SessionManager",
                               .id = session->services.session_manager };

    if (session->cookie)
        vsphere_session_call(session, &call, NULL, NULL);
    g_clear_pointer(&session->cookie, g_free);
    if (session->closing && g_queue_is_empty(&session->pending_calls))
        timer_start(&session->deadline, 0);
}

void vsphere_session_end(VsphereSession *session)
{
    for (GList *link = session->pending_calls.head, *next = NULL; link; link = next) {
        PendingCall *pending = link->data;
        next = link->next;

        /* A login that is under way makes a session too. Its reply is needed in order to log out of
         * that. */
        if (call_is(pending, "Logout") || (session->closing && call_is(pending, "Login")))
            continue;
        http_cancel(pending->http);
        g_queue_unlink(&session->pending_calls, link);
        g_free(pending);
    }
    log_out(session);
}

static void finish_closing(void *data)
{
    VsphereSession *session = data;

    http_client_free(session->http);
    while (!g_queue_is_empty(&session->pending_calls))
        g_free(g_queue_pop_head_link(&session->pending_calls)->data);

    task_give_true(session->closing);
    services_clear(&session->services);
    g_free(session->url);
    g_free(session->user);
    g_free(session->password);
    g_ptr_array_unref(session->secrets);
    g_free(session);
}

/* Cancelling the long poll closes its connection, so the logout may need a new one. That takes
 * about as long as the first call did. A session that is left behind lasts until the server expires
 * it, and counts against the server's limit on sessions meanwhile. */
static int64_t logout_time_limit(const VsphereSession *session)
{
    return CLAMP(3 * session->first_call_took, MILLISECONDS(SHORTEST_LOGOUT_LIMIT_MS),
                 MILLISECONDS(LONGEST_LOGOUT_LIMIT_MS));
}

void vsphere_session_close(VsphereSession *session, GTask *task)
{
    session->closing = task;
    timer_start(&session->deadline, logout_time_limit(session));
    vsphere_session_end(session);
}

/* Opening */

VsphereSession *vsphere_session_new(const Endpoint *endpoint, GError **error)
{
    char *const *values = endpoint->settings->values;
    const HttpTrust trust = {
        .ca_file = values[GUESTIP_SETTING_CA_FILE],
        .fingerprint = values[GUESTIP_SETTING_FINGERPRINT],
        .insecure = endpoint->settings->insecure,
    };

    Credentials login;
    g_autofree char *url = vsphere_url(endpoint->uri, endpoint->settings, error);
    if (!url || !vsphere_choose_login(endpoint->uri, endpoint->settings, &login, error))
        return NULL;

    xmlInitParser();

    VsphereSession *session = g_new0(VsphereSession, 1);
    session->http = http_client_new(endpoint->loop, &trust);
    session->url = g_steal_pointer(&url);
    session->user = g_strdup(login.user);
    session->password = g_strdup(login.password);
    session->secrets = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(session->secrets, g_strdup(login.password));
    timer_init(&session->deadline, endpoint->loop, finish_closing, session);
    return session;
}
