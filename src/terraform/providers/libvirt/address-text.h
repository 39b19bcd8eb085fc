/* H */
#pragma once

#include <stdbool.h>

bool same_address(const char *a, const char *b);
bool same_mac(const char *a, const char *b);
char *mac_in_upper_case(const char *text);
