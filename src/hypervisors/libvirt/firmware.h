/* Tells, without any privilege, whether a guest may still be in its firmware.
 *
 * The virtio-net driver of an operating system accepts checksum offload, and that of firmware such
 * as iPXE does not. QEMU copies the driver's choice to the NIC's tap device, where anyone on the
 * host can read it. Other models of NIC give no such sign. */
#pragma once

#include "hypervisors/libvirt/domain-xml.h"

/* Whether the driver of one of the domain's virtio NICs has declined checksum offload. The domain
 * must run on this host. */
bool libvirt_may_be_in_firmware(const DomainDef *domain);
