/* Stands in for the HTTP client at link time. */
#include "fake-http.h"

static GQueue calls = G_QUEUE_INIT;

HttpClient *http_client_new(Loop *loop, const HttpTrust *settings)
{
    return (HttpClient *)&calls;
}

void http_client_free(HttpClient *client)
{
    g_assert_cmpuint(calls.length, ==, 0);
}

HttpCall *http_send(HttpClient *client, const HttpRequest *request, HttpDone done, void *data)
{
    HttpCall *call = g_new0(HttpCall, 1);
    call->url = g_strdup(request->url);
    call->headers = g_strjoinv("\n", (char **)request->headers);
    call->body = g_strdup(request->body);
    call->at_most_once = request->at_most_once;
    call->done = done;
    call->data = data;
    g_queue_push_tail(&calls, call);
    return call;
}

void http_cancel(HttpCall *call)
{
    g_queue_remove(&calls, call);
    g_free(call->url);
    g_free(call->headers);
    g_free(call->body);
    g_free(call);
}

unsigned fake_http_count(void)
{
    return calls.length;
}

HttpCall *fake_http_call(unsigned index)
{
    g_assert_cmpuint(index, <, calls.length);
    return g_queue_peek_nth(&calls, index);
}

void fake_http_answer(unsigned index, int status, const char *json)
{
    HttpCall *call = fake_http_call(index);
    g_autoptr(GPtrArray) headers = g_ptr_array_new();
    g_autoptr(GString) body = g_string_new(json);
    const HttpResponse response = { status, "Phrase", headers, body };

    g_strdelimit(body->str, "'", '"');
    g_queue_remove(&calls, call);
    call->done(&response, NULL, call->data);
    http_cancel(call);
}
