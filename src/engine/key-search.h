/* Reading a guest's SSH host keys at the right moment.
 *
 * A clone starts with its template's keys, which cloud-init then replaces. So the keys are read
 * only once an SSH server greets, or once cloud-init is done with them. If something other than
 * cloud-init replaces them, only a request that waits for the SSH server is sure to get the new
 * ones. */
#pragma once

#include "core/verdict.h"
#include "engine/observer.h"
#include "engine/request.h"

typedef struct KeySearch KeySearch;

typedef enum {
    KEYS_BEING_READ, /* an answer is due in a moment */
    KEYS_AWAITED,
    KEYS_KNOWN,
    KEYS_UNAVAILABLE, /* they cannot be read, or optional keys have had their time */
} KeyStatus;

/* recheck is made to fire when the status may have changed. The arguments must outlive the
 * search. */
KeySearch *key_search_new(const GuestipRequest *request, Hypervisor *hypervisor,
                          VmObserver *observer, Timer *recheck);
void key_search_free(KeySearch *search);

/* Forgets what was read, because another boot has begun. */
void key_search_clear(KeySearch *search);

/* Takes the next step, and returns how far the search has got. Call it only while the VM is ready
 * in all other respects. */
KeyStatus key_search_advance(KeySearch *search, const Verdict *verdict, bool time_is_up);

/* Returns the keys, each as "TYPE BASE64", or NULL until they are known. */
char *const *key_search_keys(const KeySearch *search);

/* Returns a new message on why the keys are not known. Call it only after key_search_advance() has
 * found that they are not. */
Message *key_search_explain(const KeySearch *search);
