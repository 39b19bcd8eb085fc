/* Whether the addresses that vSphere holds for a VM are still the guest's. */
#include "hypervisors/vsphere/staleness.h"

#include "loop/loop.h"

/* Tools looks at the guest's network this often, and says nothing if it has not changed. */
static const int64_t tools_period = SECONDS(30);

static bool has_changed(const char *before, const char *after)
{
    return g_strcmp0(before, after) != 0;
}

static void set_doubt(Machine *machine, Doubt doubt)
{
    machine->doubt = doubt;
    machine->doubt_lasts = tools_period;
    machine->doubt_ends = 0;
}

void freshness_age_doubt(Machine *machine, int64_t now)
{
    if (machine->doubt == DOUBT_NONE || !machine_is_reporting(machine))
        machine->doubt_ends = 0;
    else if (!machine->doubt_ends)
        machine->doubt_ends = now + machine->doubt_lasts;
    else if (now >= machine->doubt_ends)
        set_doubt(machine, DOUBT_NONE);
}

/* Reports and reboots */

/* Whether those reports vouch for the addresses that count. One kind can come before the other, and
 * a property that is cleared says nothing for the one that is left. */
static bool reports_are_fresh(const Machine *machine, unsigned reports)
{
    Address primary;

    if (reports & REPORT_NICS && machine->nics->len > 0)
        return true;
    if (!(reports & REPORT_PRIMARY) || !machine->primary_address ||
        !address_parse(machine->primary_address, &primary))
        return false;
    return machine->nics->len == 0 || machine_lists_address(machine, &primary);
}

/* A suspended guest goes on where it stopped. */
static bool tools_is_down(const Machine *machine)
{
    return !machine_is_reporting(machine) && machine_state(machine) != VM_STATE_PAUSED;
}

static void track_reboot(Machine *machine, const BeforeUpdate *before, bool is_fresh)
{
    /* A Tools that is starting may report before its status says that it runs. */
    const bool may_be_starting = before->was_detailed && !before->was_reporting;
    const bool has_stopped =
        machine_state(machine) == VM_STATE_OFF || (tools_is_down(machine) && !may_be_starting);
    const bool has_rebooted = before->was_reporting && before->boot_time &&
                              has_changed(before->boot_time, machine->boot_time);

    if (has_stopped || (has_rebooted && !is_fresh))
        set_doubt(machine, DOUBT_EARLIER_BOOT);
    else if (is_fresh)
        set_doubt(machine, DOUBT_NONE);
}

/* Customization. It shows as a package that waits for the guest to fetch it and, from 7.0.2 on, as
 * a status. The two do not change together, and the status may be that of an earlier one. */

static bool status_is(const Machine *machine, const char *status)
{
    return g_strcmp0(machine->customization_status, status) == 0;
}

bool customization_has_failed(const Machine *machine)
{
    return status_is(machine, "TOOLSDEPLOYPKG_FAILED");
}

static bool status_is_final(const Machine *machine)
{
    return status_is(machine, "TOOLSDEPLOYPKG_SUCCEEDED") || customization_has_failed(machine);
}

static bool is_customizing(const Machine *machine)
{
    return status_is(machine, "TOOLSDEPLOYPKG_PENDING") ||
           status_is(machine, "TOOLSDEPLOYPKG_RUNNING") ||
           (machine->customization_package && !status_is_final(machine));
}

bool customization_may_replace_addresses(const Machine *machine)
{
    return is_customizing(machine) || machine->doubt == DOUBT_BEFORE_CUSTOMIZATION ||
           machine->doubt == DOUBT_STATUS_LAGS;
}

/* A wait may begin just after the end, as it does when another program has waited for that. */
static void doubt_if_just_ended(Machine *machine)
{
    if (!machine->customization_end || machine->doubt != DOUBT_NONE)
        return;

    g_autoptr(GDateTime) end = g_date_time_new_from_iso8601(machine->customization_end, NULL);
    const int64_t age = end ? g_get_real_time() - SECONDS(g_date_time_to_unix(end)) : tools_period;
    if (age < tools_period) {
        set_doubt(machine, DOUBT_BEFORE_CUSTOMIZATION);
        machine->doubt_lasts -= MAX(age, 0);
    }
}

static void track_customization(Machine *machine, const BeforeUpdate *before, bool is_fresh)
{
    const bool has_new_status = has_changed(before->status, machine->customization_status) ||
                                has_changed(before->end, machine->customization_end);
    const bool has_new_package = machine->customization_package &&
                                 has_changed(before->package, machine->customization_package);
    const bool has_stopped_customizing = before->was_customizing && !is_customizing(machine);

    /* With no status, the package's going is all that tells of the end. */
    const bool has_ended = machine->customization_status
                               ? before->was_detailed && has_new_status && status_is_final(machine)
                               : has_stopped_customizing;

    if (has_ended)
        set_doubt(machine, is_fresh ? DOUBT_NONE : DOUBT_BEFORE_CUSTOMIZATION);
    else if (has_stopped_customizing || (has_new_package && status_is_final(machine)))
        set_doubt(machine, DOUBT_STATUS_LAGS);
    else if (!before->was_detailed && status_is_final(machine))
        doubt_if_just_ended(machine);
}

/* Updates */

BeforeUpdate freshness_before_update(const Machine *machine)
{
    return (BeforeUpdate){
        .was_detailed = machine->detailed,
        .was_reporting = machine_is_reporting(machine),
        .had_nics = machine->nics->len > 0,
        .was_customizing = is_customizing(machine),
        .boot_time = g_strdup(machine->boot_time),
        .package = g_strdup(machine->customization_package),
        .status = g_strdup(machine->customization_status),
        .end = g_strdup(machine->customization_end),
    };
}

void before_update_clear(BeforeUpdate *before)
{
    g_free(before->boot_time);
    g_free(before->package);
    g_free(before->status);
    g_free(before->end);
}

void freshness_after_update(Machine *machine, const BeforeUpdate *before, unsigned reports)
{
    const bool is_fresh = reports_are_fresh(machine, reports);

    /* A Tools that lists NICs has lost them all, and its primary address has not caught up. */
    if (before->had_nics && machine->nics->len == 0 && !(reports & REPORT_PRIMARY))
        g_clear_pointer(&machine->primary_address, g_free);

    /* While the status lags, even a new report may be from before the customization. */
    if (machine->doubt != DOUBT_STATUS_LAGS)
        track_reboot(machine, before, is_fresh);
    track_customization(machine, before, is_fresh);
}
