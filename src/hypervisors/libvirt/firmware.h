/* Tells, without any privilege, whether a guest may still be in its firmware.
 *
 * The virtio-net driver of an operating system accepts checksum offload, and that of firmware such
 * as iPXE does not. QEMU copies the driver's choice to the NIC's tap device, where anyone on the
 * host can read it. Other models of NIC give no such sign.
 *
 * An operating system can be set to decline the offload too. Its neighbour entry then counts only
 * when the kernel has asked again, up to 50 s later. activity.h describes the one case in which
 * that matters. Being late there is better than reporting the last boot's address. */
#pragma once

#include "hypervisors/libvirt/domain-xml.h"

/* Whether the driver of one of the domain's virtio NICs has declined checksum offload. The domain
 * must run on this host. */
bool libvirt_may_be_in_firmware(const DomainDef *domain);
