#!/bin/sh
# Usage: ci-job.sh PATTERN COUNT COMMAND
set -eu
if ! guestip wait --await-start --count "$2" --ssh --timeout "${TIMEOUT:-10m}" \
    --format ssh-config "$1" >vms.ssh_config; then
    guestip list --format json "$1" >vms.json # keep it as an artefact
    exit 1
fi
sed -n 's/^Host //p' vms.ssh_config | while read -r vm; do
    ssh -n -F vms.ssh_config -i "$SSH_KEY" -o BatchMode=yes \
        -o UserKnownHostsFile=vms.known_hosts -o StrictHostKeyChecking=accept-new "$vm" "$3"
done
