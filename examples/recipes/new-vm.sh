#!/bin/sh
# Usage: new-vm.sh NAME IMAGE
set -eu
virt-install --quiet --name "$1" --memory 1024 --osinfo linux2022 --import \
    --disk "size=10,backing_store=$2,backing_format=qcow2" --network network=default \
    --channel unix,target.type=virtio,target.name=org.qemu.guest_agent.0 \
    --graphics none --noautoconsole
guestip wait --ssh "$1"
