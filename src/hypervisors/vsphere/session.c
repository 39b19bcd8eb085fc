/* A login to vCenter or ESXi, and the calls made in it. */
#include "hypervisors/vsphere/session.h"

#include "http/http.h"
#include "hypervisors/vsphere/login.h"
#include "hypervisors/vsphere/reply-filter.h"

#include <libxml/parser.h>
#include <string.h>

enum {
    CALL_LIMIT_S = 30,
    LOGOUT_LIMIT_MS = 130,
};

/* Until the server has told its own. */
static const char first_api_version[] = "6.0";
static const char cookie_prefix[] = "vmware_soap_session=";

struct Session {
    HttpClient *http;
    char *url;
    char *user;
    char *password;
    GPtrArray *secrets; /* the password, then the latest cookie's value: a server may quote them */

    Services services;
    char *cookie; /* "NAME=VALUE" while logged in; as secret as the password */
    GQueue exchanges;

    CallDone logged_in;
    void *logged_in_data;

    GTask *closing;
    Timer deadline;
};

/* A call under way. */
typedef struct {
    Session *session;
    GList link;
    HttpCall *http;
    Trimmer trimmer;
    const char *method;
    CallDone done;
    void *data;
} Exchange;

static bool exchange_is(const Exchange *exchange, const char *method)
{
    return g_str_equal(exchange->method, method);
}

/* Replies */

static void keep_cookie(Session *session, const HttpResponse *response)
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

/* For a reply that is not SOAP, whose status or kind says more than the parser's complaint. */
static GError *explain_non_soap(const Session *session, const HttpResponse *response)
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

static xmlDoc *read_reply(const Exchange *exchange, const HttpResponse *response, GError **error)
{
    g_autoptr(GError) failure = NULL;
    xmlDoc *reply = soap_parse(response->body->str, response->body->len, exchange->method,
                               exchange->session->secrets, &failure);

    if (reply) {
        if (exchange_is(exchange, "Login"))
            keep_cookie(exchange->session, response);
        return reply;
    }

    GError *non_api =
        failure->domain == FAULT_ERROR ? NULL : explain_non_soap(exchange->session, response);
    g_propagate_error(error, non_api ? non_api : g_steal_pointer(&failure));
    return NULL;
}

static void log_out(Session *session);

static void on_response(const HttpResponse *response, const GError *http_error, void *data)
{
    g_autofree Exchange *exchange = data;
    Session *session = exchange->session;
    g_autoptr(GError) error = NULL;
    g_autoptr(xmlDoc) reply = response ? read_reply(exchange, response, &error) : NULL;

    g_queue_unlink(&session->exchanges, &exchange->link);
    if (session->closing)
        log_out(session);
    else if (exchange->done)
        exchange->done(reply ? soap_result(reply) : NULL, response ? error : http_error,
                       exchange->data);
}

/* Calls */

const Services *vsphere_session_services(const Session *session)
{
    return &session->services;
}

static void trim_reply(const char *bytes, size_t size, GString *body, void *trimmer)
{
    trimmer_feed(trimmer, bytes, size, body);
}

void vsphere_session_call(Session *session, const Call *call, CallDone done, void *data)
{
    const char *version = session->services.api_version;
    g_autofree char *action =
        g_strdup_printf("SOAPAction: \"urn:vim25/%s\"", version ? version : first_api_version);
    g_autofree char *cookie =
        session->cookie ? g_strconcat("Cookie: ", session->cookie, NULL) : NULL;
    g_autofree char *body = soap_request(call->method, call->type, call->id, call->arguments);
    const char *const headers[] = { "Content-Type: text/xml; charset=utf-8", action, cookie, NULL };
    Exchange *exchange = g_new0(Exchange, 1);
    const HttpRequest request = {
        .method = "POST",
        .url = session->url,
        .headers = headers,
        .body = body,
        .time_limit = SECONDS(call->wait_seconds + CALL_LIMIT_S),
        .filter = trim_reply,
        .filter_data = &exchange->trimmer,
    };

    exchange->session = session;
    exchange->link.data = exchange;
    exchange->method = call->method;
    exchange->done = done;
    exchange->data = data;
    exchange->http = http_send(session->http, &request, on_response, exchange);
    g_queue_push_tail_link(&session->exchanges, &exchange->link);
}

/* Logging in */

static void services_clear(Services *services)
{
    g_free(services->root_folder);
    g_free(services->property_collector);
    g_free(services->view_manager);
    g_free(services->session_manager);
    g_free(services->search_index);
    g_free(services->api_version);
    *services = (Services){ 0 };
}

static bool services_read(Services *services, const xmlNode *content)
{
    const char *version = soap_field(xml_child(content, "about"), "apiVersion");

    services->root_folder = g_strdup(soap_field(content, "rootFolder"));
    services->property_collector = g_strdup(soap_field(content, "propertyCollector"));
    services->view_manager = g_strdup(soap_field(content, "viewManager"));
    services->session_manager = g_strdup(soap_field(content, "sessionManager"));
    services->search_index = g_strdup(soap_field(content, "searchIndex"));
    if (version && g_regex_match_simple("^[0-9][0-9a-z.]{0,30}\\z", version, 0, 0))
        services->api_version = g_strdup(version);

    return services->root_folder && services->property_collector && services->view_manager &&
           services->session_manager && services->search_index && services->api_version;
}

static void fail_login(Session *session, const char *message)
{
    g_autoptr(GError) error = g_error_new_literal(REASON_ERROR, REASON_BAD_REPLY, message);
    session->logged_in(NULL, error, session->logged_in_data);
}

static void on_login(const xmlNode *result, const GError *error, void *data)
{
    Session *session = data;

    if (error || session->cookie)
        session->logged_in(result, error, session->logged_in_data);
    else
        fail_login(session, "vSphere accepted the login, but set no session cookie. Check whether "
                            "a proxy drops it.");
}

static void on_service_content(const xmlNode *result, const GError *error, void *data)
{
    Session *session = data;

    if (error) {
        session->logged_in(NULL, error, session->logged_in_data);
        return;
    }
    if (!services_read(&session->services, result)) {
        fail_login(session, "The server's description of itself lacks parts that vCenter and ESXi "
                            "have. Check the URI.");
        return;
    }

    g_autoptr(GString) arguments = g_string_new(NULL);
    soap_add_text(arguments, "userName", session->user);
    soap_add_text(arguments, "password", session->password);

    const Call call = { "Login", "SessionManager", session->services.session_manager,
                        .arguments = arguments->str };
    vsphere_session_call(session, &call, on_login, session);
}

void vsphere_session_log_in(Session *session, CallDone done, void *data)
{
    const Call call = { "RetrieveServiceContent", "ServiceInstance", .id = "ServiceInstance" };

    services_clear(&session->services);
    session->logged_in = done;
    session->logged_in_data = data;
    vsphere_session_call(session, &call, on_service_content, session);
}

/* Logging out */

static void log_out(Session *session)
{
    const Call call = { "Logout", "SessionManager", .id = session->services.session_manager };

    if (session->cookie)
        vsphere_session_call(session, &call, NULL, NULL);
    g_clear_pointer(&session->cookie, g_free);
    if (session->closing && g_queue_is_empty(&session->exchanges))
        timer_start(&session->deadline, 0);
}

void vsphere_session_end(Session *session)
{
    for (GList *link = session->exchanges.head, *next = NULL; link; link = next) {
        Exchange *exchange = link->data;
        next = link->next;

        /* A login that is under way makes a session too, and only its reply can end that. */
        if (exchange_is(exchange, "Logout") || (session->closing && exchange_is(exchange, "Login")))
            continue;
        http_cancel(exchange->http);
        g_queue_unlink(&session->exchanges, link);
        g_free(exchange);
    }
    log_out(session);
}

static void finish_closing(void *data)
{
    Session *session = data;

    http_client_free(session->http);
    while (!g_queue_is_empty(&session->exchanges))
        g_free(g_queue_pop_head_link(&session->exchanges)->data);

    task_give_true(session->closing);
    services_clear(&session->services);
    g_free(session->url);
    g_free(session->user);
    g_free(session->password);
    g_ptr_array_unref(session->secrets);
    g_free(session);
}

void vsphere_session_close(Session *session, GTask *task)
{
    session->closing = task;
    timer_start(&session->deadline, MILLISECONDS(LOGOUT_LIMIT_MS));
    vsphere_session_end(session);
}

/* Opening */

Session *vsphere_session_new(const Endpoint *endpoint, GError **error)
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

    Session *session = g_new0(Session, 1);
    session->http = http_client_new(endpoint->loop, &trust);
    session->url = g_steal_pointer(&url);
    session->user = g_strdup(login.user);
    session->password = g_strdup(login.password);
    session->secrets = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(session->secrets, g_strdup(login.password));
    timer_init(&session->deadline, endpoint->loop, finish_closing, session);
    return session;
}
