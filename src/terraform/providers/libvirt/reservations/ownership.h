/* H */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "terraform/providers/libvirt/reservations/editor.h"
#include "util/xml.h"

bool ownership_record(const ReservationEditor *editor, const xmlNode *entry);
bool ownership_forget(TfCall *call, virNetwork *network, const char *address);
bool ownership_is_ours(const ReservationEditor *editor, const xmlNode *entry);
bool ownership_is_upstreams(const ReservationEditor *editor, const xmlNode *entry);
