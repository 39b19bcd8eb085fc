/* What to tell a user whose system lacks libvirt's library. */
#pragma once

#define LIBVIRT_INSTALL_ADVICE \
    "Install the library of libvirt 8 or later: libvirt0 on Debian and Ubuntu, or libvirt-libs " \
    "on Fedora, RHEL and SUSE. On Alpine, guestip's archive cannot use that library, so build " \
    "guestip from source."
