#!/bin/sh
guestip get --format ansible "${VMS:-*}"
status=$?
[ "$status" = 3 ] || exit "$status" # 3: some VM has no address yet, and is left out
