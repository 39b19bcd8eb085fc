/* The ids of data sources, which are checksums of their results, as in dmacvicar/libvirt. */
#pragma once

#include "terraform/plugin/call.h"

/* Sets the state's `id` to the CRC-32 of the text, in decimal. */
void set_checksum_id(TfCall *call, const char *text);
