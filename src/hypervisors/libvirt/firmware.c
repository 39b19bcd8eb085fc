/* Tells, without any privilege, whether a guest may still be in its firmware. */
#include "hypervisors/libvirt/firmware.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* If the setting cannot be read it counts as off, which can only make a wait longer. */
static bool offloads_checksums(const char *device)
{
    struct ethtool_value setting = { .cmd = ETHTOOL_GTXCSUM };
    struct ifreq request = { .ifr_data = (void *)&setting };
    const int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    if (fd < 0)
        return false;
    g_strlcpy(request.ifr_name, device, sizeof request.ifr_name);
    const bool is_on = ioctl(fd, SIOCETHTOOL, &request) == 0 && setting.data != 0;
    close(fd);
    return is_on;
}

/* One such NIC is enough, because a reset leaves the setting alone on the NICs that the firmware
 * does not use. */
bool libvirt_may_be_in_firmware(const DomainDef *domain)
{
    for (unsigned i = 0; i < domain->nics->len; i++) {
        const DomainNic *nic = libvirt_domain_nic(domain, i);
        const bool has_tap =
            nic->attachment == ATTACHMENT_BRIDGE || nic->attachment == ATTACHMENT_ETHERNET;

        if (nic->is_virtio && has_tap && nic->device && !offloads_checksums(nic->device))
            return true;
    }
    return false;
}
