/* What one wait is asked to do. api/request.c fills it in, and the engine only reads it. */
#pragma once

#include "core/criteria.h"

#include <guestip.h>

typedef struct {
    char *uri; /* NULL for the client's */
    char *vm;  /* NULL only where the URI is a socket */
} Target;

struct GuestipRequest {
    GuestipMode mode;
    GPtrArray *targets; /* of Target */
    GPtrArray *tags;    /* of text: a VM must have them all */
    Criteria *criteria;
    uint64_t timeout_ms; /* 0 for none */
    uint64_t settle_ms;
    uint16_t port;
    bool ssh;
    GuestipHostKeys host_keys;
    bool await_start;
    bool new_boot;
    bool trace;
    size_t count;
};

/* Whether the request takes what is there now, as `guestip get` does, and waits for no change. */
static inline bool request_is_one_look(const GuestipRequest *request)
{
    return request->mode == GUESTIP_MODE_GET || request->mode == GUESTIP_MODE_LIST;
}

/* Whether a VM that is missing or off is waited for. */
static inline bool request_awaits_start(const GuestipRequest *request)
{
    return request->await_start || request->mode == GUESTIP_MODE_WATCH;
}

/* Whether it makes sense to advise the user to await the start. */
static inline bool request_could_await_start(const GuestipRequest *request)
{
    return request->mode == GUESTIP_MODE_WAIT && !request->await_start;
}

/* Returns the port that must be open on the main address, or 0 for none. */
static inline uint16_t request_port(const GuestipRequest *request)
{
    return request->port == 0 && request->ssh ? 22 : request->port;
}
