/* Learns the addresses of a guest's NIC by reading its DHCP, ARP and NDP frames. It listens with a
 * packet socket on the host's end of the NIC, a tap or macvtap device, which needs CAP_NET_RAW. */
#pragma once

#include "loop/workers.h"
#include "wire/snoop-table.h"

typedef struct PacketSocket PacketSocket;

typedef enum {
    DEVICE_TAP,
    DEVICE_MACVTAP,
    DEVICE_TAP_OR_MACVTAP, /* It is taken for a macvtap device if it has the guest's MAC. */
} DeviceKind;

/* mac is that of the guest's NIC. `changed` is called whenever the table of addresses changes. */
PacketSocket *packet_socket_new(const Mac *mac, Loop *loop, Workers *workers, LoopFunc changed,
                                void *data);
void packet_socket_free(PacketSocket *packets);

/* Starts to listen on a device such as "vnet0", unless it listens there already. If the device does
 * not exist, this succeeds without listening. It fails with REASON_NO_SOURCE if the process lacks
 * the privilege, and otherwise with a PASSING_ERROR. */
bool packet_socket_listen(PacketSocket *packets, const char *device, DeviceKind kind,
                          GError **error);
bool packet_socket_is_listening(const PacketSocket *packets);

/* Fails as packet_socket_listen() would for lack of the privilege, but opens no socket. */
bool packet_socket_check_privilege(GError **error);

const Mac *packet_socket_mac(const PacketSocket *packets);

/* The addresses that the frames have shown so far. */
const SnoopTable *packet_socket_table(const PacketSocket *packets);

/* Empties that table. Call it when the guest reboots. */
void packet_socket_forget(PacketSocket *packets);
