/* Reading a guest's SSH host keys at the right moment. A clone starts with its template's keys, and
 * cloud-init then replaces them. So they are read once an SSH server greets, or once cloud-init is
 * done with them. */
#pragma once

#include "core/verdict.h"
#include "engine/observer.h"
#include "engine/request.h"

typedef struct KeySearch KeySearch;

typedef enum {
    KEYS_BEING_READ, /* an answer is due in a moment */
    KEYS_AWAITED,
    KEYS_KNOWN,
    KEYS_UNAVAILABLE, /* for good, or for as long as optional keys are waited for */
} KeyStatus;

/* review is hastened whenever the status may have changed. The arguments must outlive it. */
KeySearch *key_search_new(const GuestipRequest *request, Hypervisor *hypervisor,
                          VmObserver *observer, Timer *recheck);
void key_search_free(KeySearch *search);

/* Forgets what was read, since another boot has begun. */
void key_search_clear(KeySearch *search);

/* Goes on with the search. Call it only while the VM is ready in all other respects. */
KeyStatus key_search_advance(KeySearch *search, const Verdict *verdict, bool time_is_up);

/* NULL until they are known. */
char *const *key_search_keys(const KeySearch *search);

/* Sentences on why they are not. */
const char *key_search_explain(const KeySearch *search);
