#!/bin/sh
exec guestip list --format ansible "${VMS:-*}"
