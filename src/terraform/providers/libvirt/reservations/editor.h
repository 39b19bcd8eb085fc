/* H */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "terraform/providers/libvirt/network/read.h"
#include "util/xml.h"

/* One NIC's view of its network, while it has that to itself. */
typedef struct {
    TfCall *call;
    TfValue *nic;
    GMutexLocker *locker;
    virNetwork *network; /* NULL if the NIC is on none */
    xmlDoc *description;
} ReservationEditor;

void editor_clear(ReservationEditor *editor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReservationEditor, editor_clear)

ReservationEditor editor_open(TfCall *call, virConnect *connection, TfValue *nic);
bool editor_update(const ReservationEditor *editor, virNetworkUpdateCommand command,
                   const Subnet *subnet, const xmlNode *entry);
