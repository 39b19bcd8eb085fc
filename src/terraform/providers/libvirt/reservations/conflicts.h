/* H */
#pragma once

#include "terraform/providers/libvirt/network/read.h"
#include "terraform/providers/libvirt/reservations/editor.h"

bool conflicts_resolve_entries(const ReservationEditor *editor, const Subnet *subnet,
                               const char *address, const char **name, GError **error);
bool conflicts_check_lease(const ReservationEditor *editor, const char *address, GError **error);
