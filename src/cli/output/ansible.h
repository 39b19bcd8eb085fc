/* The format `ansible`, which is the JSON that an Ansible inventory script prints for --list. */
#pragma once

#include "cli/output/formats.h"

/* Every host is in the group "guestip", and in one for each of its tags, its pool and its node. */
void ansible_append_inventory(GString *out, const HostEntry *entries, size_t count);
