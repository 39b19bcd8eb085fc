/* What the fuzz targets share: cutting an input into parts, and properties that must hold. */
#pragma once

#include "core/observation.h"

#include <guestip.h>

/* Each target defines this. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Returns the input up to its first NUL, cut at each separator. */
GStrv split_input(const uint8_t *data, size_t size, const char *separator);

/* These assert valid UTF-8 with no control character. Only the second allows line breaks. */
void assert_printable(const char *text);
void assert_printable_lines(const char *text);

/* Asserts that a call of the public API succeeded or gave a printable error, which this frees. */
void assert_explained(bool succeeded, GuestipError **error);

/* These assert that an address's text parses as the same address, and that its prefix is valid. */
void assert_sound_address(const Address *address);
void assert_sound_observation(const Observation *observation);
