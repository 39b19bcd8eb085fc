#!/bin/sh
# Usage: qemu.sh IMAGE TAP
set -eu
qemu-system-x86_64 -machine "accel=${ACCEL:-kvm:tcg}" -m 1024 -display none \
    -daemonize -pidfile vm.pid -drive "file=$1,if=virtio,snapshot=on" \
    -nic "tap,ifname=$2,script=no,downscript=no,model=virtio-net-pci" \
    -chardev socket,id=qga,path=agent.sock,server=on,wait=off -device virtio-serial \
    -device virtserialport,chardev=qga,name=org.qemu.guest_agent.0
guestip wait "qga://$PWD/agent.sock"
