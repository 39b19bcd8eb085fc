/* The library's advice, for someone who writes arguments and not the command's options. */
#pragma once

#include "terraform/plugin/tables.h"

/* The text, with each option that it names turned into the argument that does the same. Where
 * resource, which may be NULL, is not guestip_wait, it says where the argument is to be found. */
char *advice_with_arguments(const char *text, const TfResource *resource);
