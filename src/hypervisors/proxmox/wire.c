/* The API's wire format: paths and forms going out, replies and their error forms coming in. */
#include "hypervisors/proxmox/wire.h"

#include "core/text.h"

#include <string.h>

enum {
    QUOTED_CHARACTERS = 1000,

    /* Anything shorter is as likely to be one of the server's own words. */
    SHORTEST_HIDDEN_SECRET = 8,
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

char *wire_encode_form(const char *const *parameters)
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
    json_object_put(reply->errors);
    json_object_put(reply->data);
    g_free(reply);
}

ProxmoxReply *wire_failed_reply(const GError *error)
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
    return wire_failed_reply(error);
}

/* A proxy's error page may echo the request. */
static void hide_secrets(const Account *account, char **text)
{
    GString *hidden = g_string_new(*text);

    for (unsigned i = 0; i < account->secrets->len; i++) {
        const char *secret = account->secrets->pdata[i];
        if (strlen(secret) >= SHORTEST_HIDDEN_SECRET)
            g_string_replace(hidden, secret, "(hidden)", 0);
    }
    g_free(*text);
    *text = g_string_free(hidden, false);
}

static void append_quotation(GString *message, const char *text)
{
    g_autofree char *line = g_strstrip(g_strdelimit(g_strdup(text), "\r\n", ' '));
    g_autofree char *excerpt = text_excerpt(line, QUOTED_CHARACTERS);
    g_string_append_printf(message, "%s%s", excerpt, g_str_has_suffix(excerpt, ".") ? "" : ".");
}

static void append_parameter_errors(GString *message, json_object *errors)
{
    struct json_object_iter entry;

    json_object_object_foreachC(errors, entry)
    {
        g_string_append_printf(message, " %s: ", entry.key);
        append_quotation(message, entry.val ? json_object_get_string(entry.val) : "");
    }
}

static void append_advice(GString *message, const Account *account, int status)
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

static GError *explain_status(const Account *account, const ProxmoxReply *reply, const char *stray)
{
    g_autoptr(GString) message = g_string_new(stray);

    if (!stray) {
        g_string_printf(message, "Proxmox answered %d%s", reply->status, *reply->text ? " " : "");
        append_quotation(message, reply->text);
        if (reply->errors)
            append_parameter_errors(message, reply->errors);
        append_advice(message, account, reply->status);
    }

    if (reply->status == 401 || reply->status == 403)
        return g_error_new_literal(REASON_ERROR, REASON_DENIED, message->str);
    if (stray && reply->status < 500)
        return g_error_new_literal(REASON_ERROR, REASON_BAD_REPLY, message->str);
    return g_error_new_literal(PASSING_ERROR, REASON_UNREACHABLE, message->str);
}

/* The text is the reason phrase. From 8.4 the body has all its lines, and survives any proxy. */
static void read_failure(ProxmoxReply *reply, const Account *account, const HttpResponse *response)
{
    g_autoptr(json_object) body = json_read(response->body->str, response->body->len, NULL);
    const char *message = json_member_string(body, "message");
    g_autofree char *stray =
        body && reply->status >= 400 ? NULL : http_response_describe_stray(response);

    reply->text = g_strstrip(g_strdup(message ? message : response->phrase));
    hide_secrets(account, &reply->text);
    reply->errors = json_object_get(json_member(body, "errors", json_type_object));
    reply->error = explain_status(account, reply, stray);
}

static void read_success(ProxmoxReply *reply, const HttpResponse *response)
{
    g_autoptr(json_object) body =
        json_read(response->body->str, response->body->len, &reply->error);
    json_object *data = NULL;

    reply->text = g_strdup("");
    if (json_object_object_get_ex(body, "data", &data)) {
        reply->data = json_object_get(data);
        return;
    }

    g_autofree char *stray = http_response_describe_stray(response);
    if (body || stray) {
        g_clear_error(&reply->error);
        g_set_error_literal(
            &reply->error, REASON_ERROR, REASON_BAD_REPLY,
            stray ? stray : "The reply has no \"data\", so it is not Proxmox's. Check the URI.");
    }
}

ProxmoxReply *wire_read_reply(const Account *account, const HttpResponse *response,
                              const GError *error)
{
    if (error)
        return wire_failed_reply(error);

    ProxmoxReply *reply = g_new0(ProxmoxReply, 1);
    reply->status = response->status;
    if (response->status == 200)
        read_success(reply, response);
    else
        read_failure(reply, account, response);
    if (reply->error)
        hide_secrets(account, &reply->error->message);
    return reply;
}
