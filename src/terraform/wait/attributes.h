/* The attributes that every waiting resource has, as entries for its table of TfAttribute: the
 * rules in a NIC's block, and the results of the wait. The functions check and set them. */
#pragma once

#include "terraform/plugin/call.h"

/* clang-format off */

/* The three rule lists of a NIC's block. The resource's validate handler must pass each such block
 * to validate_rules(). */
#define RULE_ATTRIBUTES(flags) \
    FAMILY_RULE_ATTRIBUTES(flags), \
    { "wait_for_ip", &tf_string_lists, TF_OPTIONAL | (flags), .validate = validate_ip_block, \
      .doc = "The same for addresses of either family." }

/* Only the IPv4 and IPv6 lists, for a block in which `wait_for_ip` already means something else. */
#define FAMILY_RULE_ATTRIBUTES(flags) \
    { "wait_for_ipv4", &tf_string_lists, TF_OPTIONAL | (flags), .validate = validate_ipv4_block, \
      .doc = "Rules, each a list of blocks such as `[\"private\", \"!10.0.0.1\"]`. Each rule " \
             "needs an IPv4 address of its own. `[]` waits for nothing." }, \
    { "wait_for_ipv6", &tf_string_lists, TF_OPTIONAL | (flags), .validate = validate_ipv6_block, \
      .doc = "The same for IPv6 addresses." }

/* The results, for the resource's own table. vm_wait_store() sets them. */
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

/* These are for an attribute's .validate. A block here is one part of a rule, such as "private". */
bool validate_ipv4_block(const TfValue *value, GError **error);
bool validate_ipv6_block(const TfValue *value, GError **error);
bool validate_ip_block(const TfValue *value, GError **error);
bool validate_time(const TfValue *value, GError **error);

/* Converts a time that validate_time() has accepted. NULL gives 0. */
uint64_t milliseconds_in(const char *text);

/* Checks what no single value shows: that a NIC's rule lists have no nulls, and are within the
 * limits on rules and blocks. */
bool validate_rules(TfCall *call, const TfValue *block);

/* Tells whether a NIC's block sets any of the three rule lists, even to []. */
bool block_has_rule_lists(const TfValue *block);

/* Marks the results as unknown, for the plan of an update that will wait again. */
void results_set_unknown(TfValue *state);
/* Sets the results of a VM with no address to report: null addresses and empty lists. Stored host
 * keys stay. */
void results_clear(TfValue *state);
/* Tells whether the stored `interfaces` were reported by the guest's agent. */
bool results_are_from_agent(const TfValue *state);
