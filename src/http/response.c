/* Reading a response: its headers, and whether it comes from something other than an API. */
#include "http/http.h"

#include "util/text.h"

#include <string.h>

enum {
    QUOTED_CHARACTERS = 100,
    SEARCHED_BYTES = 4096,
};

const char *http_response_header(const HttpResponse *response, const char *name, unsigned *position)
{
    const size_t length = strlen(name);

    for (unsigned i = position ? *position : 0; i < response->headers->len; i++) {
        const char *header = response->headers->pdata[i];
        if (g_ascii_strncasecmp(header, name, length) != 0 || header[length] != ':')
            continue;

        const char *value = header + length + 1;
        if (position)
            *position = i + 1;
        return value + strspn(value, " \t");
    }
    return NULL;
}

static char *describe_redirect(const HttpResponse *response, const GPtrArray *secrets)
{
    const char *location = http_response_header(response, "Location", NULL);
    g_autofree char *target = text_hide_secrets(location ? location : "", secrets);

    /* A single sign-on page takes secrets of its own in its query. */
    target[strcspn(target, "?#")] = '\0';
    g_autofree char *excerpt = text_excerpt(target, QUOTED_CHARACTERS);
    return g_strdup_printf("The server sent a redirect (%d) to \"%s\", which is not followed. "
                           "Check the URI, and whether a proxy wants a login of its own.",
                           response->status, excerpt);
}

static bool is_html(const HttpResponse *response, const char *start)
{
    const char *type = http_response_header(response, "Content-Type", NULL);
    return (type && strcasestr(type, "text/html")) ||
           strcasestr(start, "<!DOCTYPE html") == start || strcasestr(start, "<html") == start;
}

static char *quote_title(const char *html, const GPtrArray *secrets)
{
    static const char tag[] = "<title>";

    const char *start = strcasestr(html, tag);
    if (!start)
        return g_strdup("");

    g_autofree char *title = text_hide_secrets(start + strlen(tag), secrets);
    title[strcspn(title, "<")] = '\0';
    g_autofree char *excerpt = text_excerpt(g_strstrip(title), QUOTED_CHARACTERS);
    return g_strdup_printf(", \"%s\"", excerpt);
}

char *http_response_describe_non_api(const HttpResponse *response, const GPtrArray *secrets)
{
    if (response->status / 100 == 3)
        return describe_redirect(response, secrets);

    g_autofree char *start = g_strchug(g_strndup(response->body->str, SEARCHED_BYTES));
    if (!*start || !is_html(response, start))
        return NULL;

    g_autofree char *title = quote_title(response->body->str, secrets);
    return g_strdup_printf("The reply is an HTML page (status %d%s), not the API's. Check the URI "
                           "and any proxy in front of the server.",
                           response->status, title);
}
