/* Gives one NIC exclusive access to its network while its DHCP reservations are changed, since
 * Terraform applies several domains at once. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "terraform/providers/libvirt/network/read.h"
#include "util/xml.h"

/* The lock on the provider's networks is held from editor_open() until editor_clear(). */
typedef struct {
    TfCall *call;
    TfValue *nic;
    GMutexLocker *locker;
    virNetwork *network; /* NULL if the NIC is on no libvirt network, or that is gone */
    xmlDoc *description;
} ReservationEditor;

void editor_clear(ReservationEditor *editor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReservationEditor, editor_clear)

/* Takes the lock, and reads the network of `nic`, which is a network_interface block. */
ReservationEditor editor_open(TfCall *call, virConnect *connection, TfValue *nic);

/* Adds or deletes a <host> entry. The editor's description stays as it was, and a failure is left
 * for the caller to report. */
bool editor_update(const ReservationEditor *editor, virNetworkUpdateCommand command,
                   const Subnet *subnet, const xmlNode *entry);
