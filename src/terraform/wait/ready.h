/* The arguments that demand more of a VM than an address, such as `ssh` and `cloud_init`. They form
 * the `ready` block of a VM resource, and stand directly in guestip_wait. Below, `arguments` is
 * that block or that resource. It is NULL if a VM's configuration has no such block. */
#pragma once

#include "terraform/wait/vm-wait.h"

/* clang-format off */

/* The `ready` block, for a VM resource's table. Its value is an object, or null. */
#define READY_BLOCK_ATTRIBUTE \
    { "ready", &ready_block_type, TF_OPTIONAL, \
      .doc = "What must hold, besides an address, before the VM counts as ready." }

/* The arguments themselves. bool_default is "false" if the state is to hold false for a boolean
 * that is not set, and NULL if it is to hold null. */
#define READY_ATTRIBUTES(flags, bool_default) \
    { "ignored_ips", &tf_string_list, TF_OPTIONAL | (flags), .validate = validate_ignored_ip, \
      .doc = "Addresses and networks, of either family, that are never reported." }, \
    { "routable", &tf_bool, TF_OPTIONAL | (flags), .default_text = (bool_default), \
      .doc = "Take only addresses with a default gateway of their family on their NIC." }, \
    { "settle", &tf_string, TF_OPTIONAL, .validate = validate_time, \
      .doc = "The addresses must stay the same for this long, which is less than the time limit." }, \
    { "port", &tf_int, TF_OPTIONAL | (flags), .min = 1, .max = 65535, \
      .doc = "The main address must accept a TCP connection to this port." }, \
    { "ssh", &tf_bool, TF_OPTIONAL | (flags), .default_text = (bool_default), \
      .doc = "An SSH server must greet on `port`, or on 22." }, \
    { "cloud_init", &tf_bool, TF_OPTIONAL | (flags), .default_text = (bool_default), \
      .doc = "cloud-init must have finished in this boot. Addresses are read after that." }, \
    { "read_host_keys", &tf_bool, TF_OPTIONAL | (flags), .default_text = (bool_default), \
      .doc = "Read the guest's public SSH host keys through its agent, into `host_keys`." }

/* clang-format on */

extern const TfType ready_block_type;

/* This is for an attribute's .validate. */
bool validate_ignored_ip(const TfValue *value, GError **error);

/* Refuses a `settle` that is not shorter than the time limit. A timeout_ms of 0 means no limit. */
bool ready_validate_settle(TfCall *call, const TfValue *arguments, uint64_t timeout_ms);

/* Returns the name of the first argument that is set and can only be checked by waiting for an
 * address, or NULL if there is none. */
const char *ready_first_demand(const TfValue *arguments);

/* Adds the arguments to the wait's request. A refresh (GUESTIP_MODE_GET) gets only those that
 * choose among addresses, which are `ignored_ips` and `routable`. */
bool ready_apply(const TfValue *arguments, VmWait *wait, GError **error);
