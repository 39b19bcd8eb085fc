/* Whether the addresses that vSphere holds for a VM are still the guest's.
 *
 * They carry no time stamp, and Tools reports only changes, every 30 s. So after a reboot or a
 * customization they are doubted until Tools has reported them anew, or has had the time to. */
#pragma once

#include "hypervisors/vsphere/vm-record.h"

/* The two ways in which Tools reports addresses. */
typedef enum {
    REPORT_PRIMARY = 1 << 0,
    REPORT_NICS = 1 << 1,
} Report;

/* What is needed of a Machine to tell what an update has changed. */
typedef struct {
    bool was_detailed;
    bool was_reporting;
    bool had_nics;
    bool was_customizing;
    char *boot_time;
    char *package;
    char *status;
    char *end;
} BeforeUpdate;

BeforeUpdate freshness_before_update(const Machine *machine);
void before_update_clear(BeforeUpdate *before);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BeforeUpdate, before_update_clear)

/* Sets the machine's doubt. reports is the set of Reports that the update held. */
void freshness_after_update(Machine *machine, const BeforeUpdate *before, unsigned reports);

/* To call after each update, and whenever doubt_ends may have passed. */
void freshness_age_doubt(Machine *machine, int64_t now);

bool customization_may_replace_addresses(const Machine *machine);
bool customization_has_failed(const Machine *machine);
