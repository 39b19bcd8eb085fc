/* Remembers which DHCP reservations this project has made, since it may remove only those.
 *
 * A NIC's `reserved_addresses` lists them too, but an apply that is killed saves no state. So each
 * reservation also has a host record (see host-record.h), which even outlasts a domain that
 * somebody has deleted. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "terraform/providers/libvirt/reservations/editor.h"
#include "util/xml.h"

/* Call this before the <host> entry is added to the network. */
bool ownership_record(const ReservationEditor *editor, const xmlNode *entry);

/* Removes the record of a reservation that no longer exists. */
bool ownership_forget(TfCall *call, virNetwork *network, const char *address);
bool ownership_is_ours(const ReservationEditor *editor, const xmlNode *entry);

/* Whether dmacvicar/libvirt made the entry for the editor's NIC, before this provider took the
 * project over. */
bool ownership_is_upstreams(const ReservationEditor *editor, const xmlNode *entry);
