/* Comparing addresses and MACs that are given as text, where one value has several spellings. */
#pragma once

#include <stdbool.h>

/* These are false if either text is NULL or cannot be parsed. */
bool same_address(const char *a, const char *b);
bool same_mac(const char *a, const char *b);

/* Spells a MAC as dmacvicar/libvirt does, such as "52:54:00:0A:0B:0C". Returns NULL if the text is
 * no MAC. */
char *mac_in_upper_case(const char *text);
