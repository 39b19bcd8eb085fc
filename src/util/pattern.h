/* Shell patterns, such as "web-*", with which a user names several VMs at once. */
#pragma once

#include <stdbool.h>

/* Whether text contains one of the characters that are special in a pattern. */
bool text_is_pattern(const char *text);

bool pattern_matches(const char *pattern, const char *name);
