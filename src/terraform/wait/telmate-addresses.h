/* Decides what a proxmox_vm_qemu waits for, and sets its address outputs, such as `ssh_host`. The
 * outputs are the addresses of the VM's lowest-numbered NIC.
 *
 * Both the front for Telmate/proxmox and guestip's own provider with that schema use this, so a VM
 * gets the same addresses from either. */
#pragma once

#include "terraform/wait/vm-wait.h"

/* How long to wait for an IPv6 address that the configuration does not ask for. Many guests have
 * one a moment after their IPv4 address. */
#define TELMATE_LATE_IPV6_MILLISECONDS 3000

/* Where the output for one address family gets its value. */
typedef struct {
    const char *output; /* the attribute's name */
    GuestipFamily family;
    char *static_address; /* the address in `ipconfig0`, or NULL */
    bool awaited;         /* whether the guest has to report an address of this family */
} TelmateFamilyPlan;

typedef struct {
    int nic; /* the lowest N among the VM's netN, or -1 if it has no NIC */
    TelmateFamilyPlan ipv4, ipv6;
    bool has_rules; /* whether any NIC has a rule */
} TelmateAddressPlan;

/* The names of the outputs, followed by NULL. */
extern const char *const telmate_address_outputs[];

/* Makes the plan for a state. `ip` and `ip6` are those parts of `ipconfig0`, such as "dhcp", or
 * NULL. has_custom_network tells whether `cicustom` has a `network` part. A VM with no cloud-init
 * drive never sees these settings, so pass none of them for it. */
TelmateAddressPlan telmate_addresses_plan(const TfValue *state, const char *ip, const char *ip6,
                                          bool has_custom_network);
void telmate_addresses_plan_clear(TelmateAddressPlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TelmateAddressPlan, telmate_addresses_plan_clear)

/* Adds the rules of every NIC to the wait, and a condition for each family that is awaited. */
bool telmate_addresses_add_conditions(const TelmateAddressPlan *plan, const TfValue *state,
                                      VmWait *wait, GError **error);

/* Sets the outputs from the result of a wait or a refresh. */
void telmate_addresses_store(const TelmateAddressPlan *plan, TfValue *state,
                             const GuestipResult *result);
/* Sets the outputs and guestip's results from the static addresses, for a VM that is not asked. */
void telmate_addresses_store_static(const TelmateAddressPlan *plan, TfValue *state);
/* Sets every output to "", as Telmate/proxmox does for a VM that is off. */
void telmate_addresses_store_none(TfValue *state);

/* Tells, after a successful wait, whether the IPv6 output is empty and may yet get a value. */
bool telmate_addresses_ipv6_may_follow(const TelmateAddressPlan *plan, const TfValue *state);
/* Runs a new wait, whose limit is TELMATE_LATE_IPV6_MILLISECONDS, and stores the IPv6 address if
 * one comes. It is no failure if none does. */
void telmate_addresses_wait_for_ipv6(const TelmateAddressPlan *plan, TfValue *state, VmWait *wait,
                                     GuestipClient *client, GCancellable *cancellable);
