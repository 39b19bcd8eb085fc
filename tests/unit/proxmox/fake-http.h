/* Stands in for the HTTP client at link time, so that hours can pass on a fake clock. */
#pragma once

#include "http/http.h"

struct HttpCall {
    char *url;
    char *headers; /* joined by line feeds */
    char *body;
    bool at_most_once;
    HttpDone done;
    void *data;
};

/* The calls that are not yet answered or cancelled, oldest first. */
unsigned fake_http_count(void);
HttpCall *fake_http_call(unsigned index);

/* In json, a single quote stands for a double one. */
void fake_http_answer(unsigned index, int status, const char *json);
