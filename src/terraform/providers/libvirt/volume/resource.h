/* The parts of libvirt_volume. */
#pragma once

#include "terraform/providers/libvirt/provider-host.h"

/* volume.c */
/* Whether libvirt gives a volume of `got` bytes when it is asked for one of `asked`. */
bool volume_size_rounds_to(int64_t asked, int64_t got, int64_t grain);

/* volume-plan.c */
bool volume_plan(TfCall *call, GError **error);
/* Whether an edit has lowered the size, in a plan or an update. */
bool volume_would_shrink(const TfCall *call);
