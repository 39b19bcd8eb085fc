/* What the fuzz targets share: cutting an input into parts, and properties that must hold. */
#pragma once

#include "core/observation.h"

#include <guestip.h>

/* Each target defines this. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input up to its first NUL, cut at each separator. */
GStrv split_input(const uint8_t *data, size_t size, const char *separator);

/* Valid UTF-8 with no control character, not even a line break. */
void assert_printable(const char *text);
void assert_printable_lines(const char *text);

/* A call of the public API either succeeded, or gave a printable error, which this frees. */
void assert_explained(bool succeeded, GuestipError **error);

/* Its text reads back as the same address, and its prefix is possible. */
void assert_sound_address(const Address *address);
void assert_sound_observation(const Observation *observation);
