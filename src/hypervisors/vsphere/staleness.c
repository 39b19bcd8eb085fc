/* Marks a VM's addresses as stale after a reboot or a customization. */
#include "hypervisors/vsphere/staleness.h"

#include "loop/loop.h"

/* Tools looks at the guest's network this often, and says nothing if it has not changed. */
static const int64_t tools_period = SECONDS(30);

/* The parts of a record that are compared before and after an update. */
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

static bool has_changed(const char *before, const char *after)
{
    return g_strcmp0(before, after) != 0;
}

static void set_staleness(VsphereVmRecord *record, VsphereStaleness staleness)
{
    record->staleness = staleness;
    record->stale_for = tools_period;
    record->stale_until = 0;
}

void vsphere_staleness_advance(VsphereVmRecord *record, int64_t now)
{
    if (record->staleness == NOT_STALE || !vsphere_record_is_reporting(record))
        record->stale_until = 0;
    else if (!record->stale_until)
        record->stale_until = now + record->stale_for;
    else if (now >= record->stale_until)
        set_staleness(record, NOT_STALE);
}

/* Reports and reboots */

/* Tells whether an update has reported the addresses that count. The primary address and the NICs
 * can come in separate updates, so a new primary address counts only if the NICs have it too. */
static bool reports_are_fresh(const VsphereVmRecord *record, unsigned reports)
{
    Address primary;

    if (reports & REPORT_NICS && record->nics->len > 0)
        return true;
    if (!(reports & REPORT_PRIMARY) || !record->primary_address ||
        !address_parse(record->primary_address, &primary))
        return false;
    return record->nics->len == 0 || vsphere_record_lists_address(record, &primary);
}

/* Tools does not count as down in a suspended guest, which goes on where it stopped. */
static bool tools_is_down(const VsphereVmRecord *record)
{
    return !vsphere_record_is_reporting(record) && vsphere_record_state(record) != VM_STATE_PAUSED;
}

static void track_reboot(VsphereVmRecord *record, const BeforeUpdate *before, bool is_fresh)
{
    /* A Tools that is starting may report before its status says that it runs. */
    const bool may_be_starting = before->was_detailed && !before->was_reporting;
    const bool has_stopped =
        vsphere_record_state(record) == VM_STATE_OFF || (tools_is_down(record) && !may_be_starting);
    const bool has_rebooted = before->was_reporting && before->boot_time &&
                              has_changed(before->boot_time, record->boot_time);

    if (has_stopped || (has_rebooted && !is_fresh))
        set_staleness(record, STALE_EARLIER_BOOT);
    else if (is_fresh)
        set_staleness(record, NOT_STALE);
}

/* A customization shows as a package that waits for the guest to fetch it. From 7.0.2 on it also
 * has a status, and before that nothing tells when it ends. The package and the status do not
 * change together, and the status may be that of an earlier customization. */

static bool status_is(const VsphereVmRecord *record, const char *status)
{
    return g_strcmp0(record->customization_status, status) == 0;
}

bool vsphere_customization_has_failed(const VsphereVmRecord *record)
{
    return status_is(record, "TOOLSDEPLOYPKG_FAILED");
}

static bool status_is_final(const VsphereVmRecord *record)
{
    return status_is(record, "TOOLSDEPLOYPKG_SUCCEEDED") ||
           vsphere_customization_has_failed(record);
}

static bool is_customizing(const VsphereVmRecord *record)
{
    return status_is(record, "TOOLSDEPLOYPKG_PENDING") ||
           status_is(record, "TOOLSDEPLOYPKG_RUNNING") ||
           (record->customization_package && !status_is_final(record));
}

bool vsphere_customization_may_replace_addresses(const VsphereVmRecord *record)
{
    return is_customizing(record) || record->staleness == STALE_BEFORE_CUSTOMIZATION ||
           record->staleness == STALE_STATUS_LAGS;
}

/* A wait may begin just after a customization has ended, as when another program has waited for
 * that. */
static void mark_stale_if_just_ended(VsphereVmRecord *record)
{
    if (!record->customization_end || record->staleness != NOT_STALE)
        return;

    g_autoptr(GDateTime) end = g_date_time_new_from_iso8601(record->customization_end, NULL);
    const int64_t age = end ? g_get_real_time() - SECONDS(g_date_time_to_unix(end)) : tools_period;
    if (age < tools_period) {
        set_staleness(record, STALE_BEFORE_CUSTOMIZATION);
        record->stale_for -= MAX(age, 0);
    }
}

static void track_customization(VsphereVmRecord *record, const BeforeUpdate *before, bool is_fresh)
{
    const bool has_new_status = has_changed(before->status, record->customization_status) ||
                                has_changed(before->end, record->customization_end);
    const bool has_new_package = record->customization_package &&
                                 has_changed(before->package, record->customization_package);
    const bool has_stopped_customizing = before->was_customizing && !is_customizing(record);

    /* Without a status, the disappearance of the package has to stand for the end. */
    const bool has_ended = record->customization_status
                               ? before->was_detailed && has_new_status && status_is_final(record)
                               : has_stopped_customizing;

    if (has_ended)
        set_staleness(record, is_fresh ? NOT_STALE : STALE_BEFORE_CUSTOMIZATION);
    else if (has_stopped_customizing || (has_new_package && status_is_final(record)))
        set_staleness(record, STALE_STATUS_LAGS);
    else if (!before->was_detailed && status_is_final(record))
        mark_stale_if_just_ended(record);
}

/* Updates */

static BeforeUpdate before_update_read(const VsphereVmRecord *record)
{
    return (BeforeUpdate){
        .was_detailed = record->detailed,
        .was_reporting = vsphere_record_is_reporting(record),
        .had_nics = record->nics->len > 0,
        .was_customizing = is_customizing(record),
        .boot_time = g_strdup(record->boot_time),
        .package = g_strdup(record->customization_package),
        .status = g_strdup(record->customization_status),
        .end = g_strdup(record->customization_end),
    };
}

static void before_update_clear(BeforeUpdate *before)
{
    g_free(before->boot_time);
    g_free(before->package);
    g_free(before->status);
    g_free(before->end);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BeforeUpdate, before_update_clear)

void vsphere_staleness_apply_changes(VsphereVmRecord *record, const xmlNode *update)
{
    g_auto(BeforeUpdate) before = before_update_read(record);
    const unsigned reports = vsphere_record_apply_changes(record, update);
    const bool is_fresh = reports_are_fresh(record, reports);

    /* The guest has lost all its NICs, so the primary address that vSphere still holds is old. */
    if (before.had_nics && record->nics->len == 0 && !(reports & REPORT_PRIMARY))
        g_clear_pointer(&record->primary_address, g_free);

    /* While the status lags, even a new report may be from before the customization. */
    if (record->staleness != STALE_STATUS_LAGS)
        track_reboot(record, &before, is_fresh);
    track_customization(record, &before, is_fresh);
}
