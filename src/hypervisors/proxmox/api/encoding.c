/* Encodes paths and forms for Proxmox's API, and turns its responses into replies and errors. */
#include "hypervisors/proxmox/api/encoding.h"

#include "util/text.h"

#include <string.h>

enum {
    QUOTED_CHARACTERS = 1000
};

char *proxmox_path(const char *segment, ...)
{
    GString *path = g_string_new(NULL);
    va_list segments;

    va_start(segments, segment);
    for (; segment; segment = va_arg(segments, const char *)) {
        g_string_append_c(path, '/');
        g_string_append_uri_escaped(path, segment, NULL, false);
    }
    va_end(segments);
    return g_string_free(path, false);
}

char *proxmox_encode_form(const char *const *parameters)
{
    GString *form = g_string_new(NULL);

    for (size_t i = 0; parameters && parameters[i]; i += 2) {
        if (i > 0)
            g_string_append_c(form, '&');
        g_string_append_uri_escaped(form, parameters[i], NULL, false);
        g_string_append_c(form, '=');
        g_string_append_uri_escaped(form, parameters[i + 1], NULL, false);
    }
    return g_string_free(form, false);
}

void proxmox_reply_free(void *data)
{
    ProxmoxReply *reply = data;
    g_clear_error(&reply->error);
    g_free(reply->text);
    g_free(reply->quotation);
    json_object_put(reply->errors);
    json_object_put(reply->data);
    g_free(reply);
}

ProxmoxReply *proxmox_reply_new_failed(const GError *error)
{
    ProxmoxReply *reply = g_new0(ProxmoxReply, 1);
    reply->error = g_error_copy(error);
    reply->text = g_strdup("");
    return reply;
}

ProxmoxReply *proxmox_reply_new_cancelled(void)
{
    g_autoptr(GError) error =
        g_error_new_literal(G_IO_ERROR, G_IO_ERROR_CANCELLED, "The request was cancelled.");
    return proxmox_reply_new_failed(error);
}

/* Prepares a server's text for a message. It hides the secrets, since a proxy's error page may
 * repeat the request. */
static char *quote(const char *text, const ProxmoxAccount *account)
{
    g_autofree char *hidden = text_hide_secrets(text, account->secrets);
    return text_excerpt(g_strstrip(g_strdelimit(hidden, "\r\n", ' ')), QUOTED_CHARACTERS);
}

static void append_sentence(GString *message, const char *text)
{
    g_string_append_printf(message, "%s%s", text, g_str_has_suffix(text, ".") ? "" : ".");
}

static void append_parameter_errors(GString *message, const ProxmoxAccount *account,
                                    json_object *errors)
{
    struct json_object_iter entry;

    json_object_object_foreachC(errors, entry)
    {
        g_autofree char *name = quote(entry.key, account);
        g_autofree char *text = quote(entry.val ? json_object_get_string(entry.val) : "", account);

        g_string_append_printf(message, " %s: ", name);
        append_sentence(message, text);
    }
}

static void append_advice(GString *message, const ProxmoxAccount *account, int status)
{
    if (status == 401 && account->password)
        g_string_append_printf(message, " Check the password of %s, and that the user is enabled.",
                               account->name);
    else if (status == 401)
        g_string_append_printf(
            message, " Check that the token %s exists, has this secret and has not expired.",
            account->name);
    else if (status == 403 && !account->password)
        g_string_append_printf(message, " The token %s and its user both need the privilege.",
                               account->name);
    else if (status >= 595)
        g_string_append(message, " The node that was asked could not reach the one in charge.");
}

static GError *explain_status(const ProxmoxAccount *account, const ProxmoxReply *reply,
                              const char *non_api)
{
    g_autoptr(GString) message = g_string_new(non_api);

    if (!non_api) {
        g_string_printf(message, "Proxmox answered %d%s", reply->status, *reply->text ? " " : "");
        append_sentence(message, reply->quotation);
        if (reply->errors)
            append_parameter_errors(message, account, reply->errors);
        append_advice(message, account, reply->status);
    }

    if (reply->status == 401 || reply->status == 403)
        return g_error_new_literal(REASON_ERROR, REASON_DENIED, message->str);
    if (non_api && reply->status < 500)
        return g_error_new_literal(REASON_ERROR, REASON_BAD_REPLY, message->str);
    return g_error_new_literal(PASSING_ERROR, REASON_UNREACHABLE, message->str);
}

/* Proxmox puts an error's text in the reason phrase, which a reverse proxy may drop. From 8.4 on,
 * the body has the whole text too. */
static void read_failure(ProxmoxReply *reply, const ProxmoxAccount *account,
                         const HttpResponse *response)
{
    g_autoptr(json_object) body = json_read(response->body->str, response->body->len, NULL);
    const char *message = json_member_string(body, "message");
    g_autofree char *non_api = body && reply->status >= 400
                                   ? NULL
                                   : http_response_describe_non_api(response, account->secrets);

    reply->text = g_strstrip(g_strdup(message ? message : response->phrase));
    reply->quotation = quote(reply->text, account);
    reply->errors = json_object_get(json_member(body, "errors", json_type_object));
    reply->error = explain_status(account, reply, non_api);
}

static void read_success(ProxmoxReply *reply, const ProxmoxAccount *account,
                         const HttpResponse *response, JsonRowFunc take_row, void *row_data)
{
    const JsonOptions options = { account->secrets, take_row, row_data };
    g_autoptr(json_object) body =
        json_read_with(response->body->str, response->body->len, &options, &reply->error);
    json_object *data = NULL;

    reply->text = g_strdup("");
    if (json_object_object_get_ex(body, "data", &data)) {
        reply->data = json_object_get(data);
        return;
    }

    g_autofree char *non_api = http_response_describe_non_api(response, account->secrets);
    if (body || non_api) {
        g_clear_error(&reply->error);
        g_set_error_literal(
            &reply->error, REASON_ERROR, REASON_BAD_REPLY,
            non_api ? non_api
                    : "The reply has no \"data\", so it is not Proxmox's. Check the URI.");
    }
}

ProxmoxReply *proxmox_read_reply(const ProxmoxAccount *account, const HttpResponse *response,
                                 const GError *error, JsonRowFunc take_row, void *row_data)
{
    if (error)
        return proxmox_reply_new_failed(error);

    ProxmoxReply *reply = g_new0(ProxmoxReply, 1);
    reply->status = response->status;
    if (response->status == 200)
        read_success(reply, account, response, take_row, row_data);
    else
        read_failure(reply, account, response);
    return reply;
}
