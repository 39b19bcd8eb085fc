/* Logs in to Proxmox with a password, and renews the ticket. */
#include "hypervisors/proxmox/api/session.h"

#include "hypervisors/proxmox/api/encoding.h"

/* A ticket lasts two hours. The first request after one hour renews it, and it is not used in its
 * last five minutes. */
static const int64_t renew_after = SECONDS(60 * 60);
static const int64_t expire_after = SECONDS(115 * 60);
static const int64_t login_time_limit = SECONDS(35);

struct ProxmoxSession {
    ProxmoxAccount *account;
    HttpClient *http;
    Loop *loop;
    ProxmoxLoginDone done;
    void *data;

    char *cookie_header; /* NULL without a ticket */
    char *csrf_header;
    int64_t issued;
    unsigned generation;
    bool renewal_failed;
    HttpCall *login;
};

ProxmoxSession *proxmox_session_new(ProxmoxAccount *account, HttpClient *http, Loop *loop,
                                    ProxmoxLoginDone done, void *data)
{
    ProxmoxSession *session = g_new0(ProxmoxSession, 1);
    *session = (ProxmoxSession){
        .account = account, .http = http, .loop = loop, .done = done, .data = data
    };
    return session;
}

static void drop_ticket(ProxmoxSession *session)
{
    g_clear_pointer(&session->cookie_header, g_free);
    g_clear_pointer(&session->csrf_header, g_free);
}

void proxmox_session_free(ProxmoxSession *session)
{
    g_clear_pointer(&session->login, http_cancel);
    drop_ticket(session);
    g_free(session);
}

static void take_ticket(ProxmoxSession *session, json_object *data, GError **error)
{
    const char *ticket = json_member_string(data, "ticket");
    const char *csrf_token = json_member_string(data, "CSRFPreventionToken");

    if (json_member_int(data, "NeedTFA", 0)) {
        g_set_error(error, REASON_ERROR, REASON_DENIED,
                    "The user %s needs a second factor to log in. Use an API token, which does "
                    "not: set PROXMOX_VE_API_TOKEN.",
                    session->account->name);
        return;
    }
    if (!ticket || !csrf_token || !http_header_is_valid("CSRFPreventionToken", csrf_token)) {
        g_set_error(error, REASON_ERROR, REASON_BAD_REPLY,
                    "The reply to the login has no usable ticket. Check the URI.");
        return;
    }

    g_autofree char *escaped = g_uri_escape_string(ticket, NULL, false);
    drop_ticket(session);
    session->cookie_header = g_strconcat("Cookie: PVEAuthCookie=", escaped, NULL);
    session->csrf_header = g_strconcat("CSRFPreventionToken: ", csrf_token, NULL);
    g_ptr_array_add(session->account->secrets, g_strdup(ticket));
    g_ptr_array_add(session->account->secrets, g_strdup(csrf_token));
    session->issued = loop_now(session->loop);
    session->generation++;
}

static void on_login(const HttpResponse *response, const GError *error, void *data)
{
    ProxmoxSession *session = data;
    g_autoptr(ProxmoxReply) reply =
        proxmox_read_reply(session->account, response, error, NULL, NULL);

    session->login = NULL;
    if (!reply->error)
        take_ticket(session, reply->data, &reply->error);

    /* After a failed renewal the old ticket is used until it expires, and only then is the password
     * tried again. Trying it with each request could lock the account. */
    if (reply->error && session->cookie_header)
        session->renewal_failed = true;
    session->done(session->cookie_header ? NULL : reply->error, session->data);
}

static void log_in(ProxmoxSession *session)
{
    const ProxmoxAccount *account = session->account;
    const char *const parameters[] = { "username", account->name, "password", account->password,
                                       NULL };
    g_autofree char *url = g_strconcat(account->url, "/access/ticket", NULL);
    g_autofree char *form = proxmox_encode_form(parameters);
    g_autoptr(GPtrArray) headers = proxmox_session_headers(session);

    const HttpRequest request = {
        .method = "POST",
        .url = url,
        .headers = (const char *const *)headers->pdata,
        .body = form,
        .time_limit = login_time_limit,
    };
    session->renewal_failed = false;
    session->login = http_send(session->http, &request, on_login, session);
}

bool proxmox_session_prepare(ProxmoxSession *session)
{
    if (!session->account->password)
        return true;

    const int64_t age = loop_now(session->loop) - session->issued;
    if (age > expire_after)
        drop_ticket(session);

    const bool renewal_is_due = age > renew_after && !session->renewal_failed;
    if (!session->login && (!session->cookie_header || renewal_is_due))
        log_in(session);
    return session->cookie_header != NULL;
}

GPtrArray *proxmox_session_headers(const ProxmoxSession *session)
{
    GPtrArray *headers = g_ptr_array_new();

    g_ptr_array_extend(headers, session->account->headers, NULL, NULL);
    if (session->cookie_header) {
        g_ptr_array_add(headers, session->cookie_header);
        g_ptr_array_add(headers, session->csrf_header);
    }
    g_ptr_array_add(headers, NULL);
    return headers;
}

unsigned proxmox_session_generation(const ProxmoxSession *session)
{
    return session->generation;
}

bool proxmox_session_was_refused(ProxmoxSession *session, unsigned generation)
{
    if (generation == session->generation)
        drop_ticket(session);
    return session->account->password != NULL;
}
