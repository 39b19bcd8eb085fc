#!/bin/sh
# Starts a guestip provider. Lock files hold this file's hash, so its bytes must never change.
PATH="$PATH:${TF_DATA_DIR:-.terraform}/guestip:$HOME/.local/bin:/usr/local/bin"
exec "${GUESTIP_TERRAFORM_PROVIDER:-terraform-provider-guestip}" "${0##*/terraform-provider-}"
