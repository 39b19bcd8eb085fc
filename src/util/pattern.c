/* Shell patterns for the names of VMs. */
#include "util/pattern.h"

#include <fnmatch.h>
#include <string.h>

bool text_is_pattern(const char *text)
{
    return strpbrk(text, "*?[") != NULL;
}

bool pattern_matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, 0) == 0;
}
