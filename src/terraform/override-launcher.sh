#!/bin/sh
# Starts a guestip provider, or the real provider beside this file if guestip is not installed.
# Lock files hold this file's hash, so its bytes must never change.
for upstream in "$0"[._]*; do break; done
for guestip in "$GUESTIP_TERRAFORM_PROVIDER" "$(command -v terraform-provider-guestip)" \
    "${0%/providers/*}/guestip/terraform-provider-guestip" \
    "$HOME/.local/bin/terraform-provider-guestip" /usr/local/bin/terraform-provider-guestip; do
    [ -n "$GUESTIP_TERRAFORM_PROVIDER" ] || [ -x "$guestip" ] && exec "$guestip" ARGUMENTS
done
[ -x "$upstream" ] && exec "$upstream"
echo "guestip: neither terraform-provider-guestip nor the real provider is installed"
exit 1
