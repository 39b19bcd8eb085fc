/* Checks what must hold before a VM's addresses matter at all: for example, that the VM runs and
 * that some source can report an address. Each function fails with an error that carries a
 * Reason. */
#pragma once

#include "core/guest.h"

/* Fails if waiting cannot help, for example because the request names a NIC that the VM lacks. */
bool preconditions_can_be_met(const Criteria *criteria, const Evidence *evidence,
                              const Guest *guest, GError **error);

/* Fails if something is missing that may yet come, for example because the VM is paused or its
 * agent has not answered. */
bool preconditions_are_met(const Criteria *criteria, const Evidence *evidence, const Guest *guest,
                           GError **error);
