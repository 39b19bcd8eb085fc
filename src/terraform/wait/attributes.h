/* The attributes that every waiting resource has, and their checks. */
#pragma once

#include "terraform/plugin/call.h"

/* clang-format off */

/* For a NIC's block. The resource's validate handler passes each such block to validate_rules(). */
#define RULE_ATTRIBUTES(flags) \
    FAMILY_RULE_ATTRIBUTES(flags), \
    { "wait_for_ip", &tf_string_lists, TF_OPTIONAL | (flags), .validate = validate_ip_block, \
      .doc = "The same for addresses of either family." }

/* For a block that has another attribute named `wait_for_ip`. */
#define FAMILY_RULE_ATTRIBUTES(flags) \
    { "wait_for_ipv4", &tf_string_lists, TF_OPTIONAL | (flags), .validate = validate_ipv4_block, \
      .doc = "Rules, each a list of blocks such as `[\"private\", \"!10.0.0.1\"]`. Each rule " \
             "needs an IPv4 address of its own. `[]` waits for nothing." }, \
    { "wait_for_ipv6", &tf_string_lists, TF_OPTIONAL | (flags), .validate = validate_ipv6_block, \
      .doc = "The same for IPv6 addresses." }

/* For the resource's own table. vm_wait_store() sets them. */
#define RESULT_ATTRIBUTES \
    { "address", &tf_string, TF_COMPUTED | TF_KEEPS_STATE, \
      .doc = "The main address: the first of `addresses` that is not link-local, else the first." }, \
    { "addresses", &tf_string_list, TF_COMPUTED | TF_KEEPS_STATE, \
      .doc = "The addresses that were waited for, by NIC block and then by rule." }, \
    { "ipv4_address", &tf_string, TF_COMPUTED | TF_KEEPS_STATE, \
      .doc = "The main IPv4 address among `addresses`, or null." }, \
    { "ipv6_address", &tf_string, TF_COMPUTED | TF_KEEPS_STATE, \
      .doc = "The main IPv6 address among `addresses`, or null." }, \
    { "confirmed", &tf_bool, TF_COMPUTED | TF_KEEPS_STATE, \
      .doc = "Whether the guest itself has shown that it holds each of `addresses`." }, \
    { "host_keys", &tf_string_list, TF_COMPUTED | TF_KEEPS_STATE, \
      .doc = "With `read_host_keys`, the guest's public SSH host keys. The first is the one " \
             "for a `connection` block's `host_key`." }, \
    { "interfaces", &result_interfaces_type, TF_COMPUTED | TF_KEEPS_STATE, \
      .doc = "All of the guest's interfaces, as they were when `addresses` was last set." }, \
    { "waited_for_ipv4", &tf_string_lists, TF_COMPUTED | TF_KEEPS_STATE, \
      .doc = "The address that met each rule of `wait_for_ipv4`, indexed `[block][rule]`." }, \
    { "waited_for_ipv6", &tf_string_lists, TF_COMPUTED | TF_KEEPS_STATE, \
      .doc = "The same for `wait_for_ipv6`." }, \
    { "waited_for_ip", &tf_string_lists, TF_COMPUTED | TF_KEEPS_STATE, \
      .doc = "The same for `wait_for_ip`." }

/* clang-format on */

extern const TfType result_interfaces_type;

/* For .validate. */
bool validate_ipv4_block(const TfValue *value, GError **error);
bool validate_ipv6_block(const TfValue *value, GError **error);
bool validate_ip_block(const TfValue *value, GError **error);
bool validate_time(const TfValue *value, GError **error);

/* For a time that validate_time() has passed. NULL gives 0. */
uint64_t milliseconds_in(const char *text);

/* What the rows cannot check by themselves: nulls, and the limits on rules and blocks. */
bool validate_rules(TfCall *call, const TfValue *block);

/* Whether a NIC's block sets any of the three rule lists, even to []. */
bool block_has_rule_lists(const TfValue *block);

/* For a plan handler whose update is going to wait again. */
void results_set_unknown(TfValue *state);
/* For a VM with no address to report: null addresses and empty lists. Stored host keys stay. */
void results_clear(TfValue *state);
/* Whether `interfaces` is what the guest agent said. */
bool results_are_from_agent(const TfValue *state);
