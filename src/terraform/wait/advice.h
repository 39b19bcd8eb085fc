/* The library's messages, with their advice worded for someone who writes Terraform arguments.
 *
 * The sentences depend on the resource, because an argument such as `port` stands directly in a
 * guestip_wait, but in the `ready` block of a VM. resource may be NULL if it is not known. Each
 * function returns new text. */
#pragma once

#include "terraform/plugin/tables.h"

#include <guestip.h>

/* Like guestip_result_get_message() and guestip_result_get_warning(). */
char *tf_advice_message(const GuestipResult *result, const TfResource *resource);
char *tf_advice_warning(const GuestipResult *result, size_t index, const TfResource *resource);

/* The same for an error of a back end, which a provider has called directly. */
char *tf_advice_error(const GError *error, const TfResource *resource);

/* One piece of advice, or NULL if the kind is unknown. value may be NULL. */
char *tf_advice_sentence(GuestipAdvice advice, const char *value, const TfResource *resource);
