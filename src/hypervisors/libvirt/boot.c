/* What is known of one boot of a guest. */
#include "hypervisors/libvirt/boot.h"

#include "util/lock.h"

/* No guest gets a lease this soon after its first instruction. */
#define TOO_SOON_FOR_DHCP MILLISECONDS(500)

/* An estimate takes a round trip to QEMU's monitor, so it is reused for this long. */
#define ESTIMATE_LIFE SECONDS(1)

struct LibvirtBoot {
    int64_t event_time; /* when the boot's event came, by the wall clock; 0 if none did */

    GMutex lock; /* guards the rest, and is never held during a libvirt call */
    LeaseHistory *history;
    BootEstimate estimate;
    int64_t estimate_expiry;
};

LibvirtBoot *libvirt_boot_new(bool begins_now)
{
    LibvirtBoot *boot = g_atomic_rc_box_new0(LibvirtBoot);

    boot->event_time = begins_now ? g_get_real_time() : 0;
    g_mutex_init(&boot->lock);
    boot->history = libvirt_lease_history_new();
    return boot;
}

LibvirtBoot *libvirt_boot_ref(LibvirtBoot *boot)
{
    return g_atomic_rc_box_acquire(boot);
}

static void boot_clear(void *data)
{
    LibvirtBoot *boot = data;
    libvirt_lease_history_free(boot->history);
    g_mutex_clear(&boot->lock);
}

void libvirt_boot_unref(LibvirtBoot *boot)
{
    g_atomic_rc_box_release_full(boot, boot_clear);
}

void libvirt_boot_review_leases(LibvirtBoot *boot, const Mac *mac, GArray *leases)
{
    HOLD_LOCK(&boot->lock);
    const bool just_booted = g_get_real_time() - boot->event_time < TOO_SOON_FOR_DHCP;

    libvirt_lease_history_review(boot->history, mac, leases, just_booted);
}

void libvirt_boot_mark_lease_stale(LibvirtBoot *boot, const Lease *lease)
{
    HOLD_LOCK(&boot->lock);
    libvirt_lease_history_mark_stale(boot->history, lease);
}

int64_t libvirt_read_balloon_time(virDomain *handle, const DomainDef *domain)
{
    virDomainControlInfo control;
    virDomainMemoryStatStruct statistics[VIR_DOMAIN_MEMORY_STAT_NR];

    /* Do not queue up behind a monitor that has been busy for a while: it may be stuck. */
    if (!domain->balloon_dates_boot || virDomainGetControlInfo(handle, &control, 0) < 0 ||
        control.state == VIR_DOMAIN_CONTROL_ERROR ||
        (control.state != VIR_DOMAIN_CONTROL_OK && control.stateTime > 500))
        return 0;

    const int count = virDomainMemoryStats(handle, statistics, G_N_ELEMENTS(statistics), 0);
    for (int i = 0; i < count; i++) {
        if (statistics[i].tag == VIR_DOMAIN_MEMORY_STAT_LAST_UPDATE)
            return statistics[i].val <= UINT32_MAX ? (int64_t)statistics[i].val : 0;
    }
    return 0;
}

static bool read_statistics(virDomain *handle, const DomainNic *nic,
                            virDomainInterfaceStatsStruct *statistics)
{
    return nic->device &&
           virDomainInterfaceStats(handle, nic->device, statistics, sizeof *statistics) == 0;
}

bool libvirt_nic_is_silent(virDomain *handle, const DomainNic *nic)
{
    virDomainInterfaceStatsStruct statistics;
    return read_statistics(handle, nic, &statistics) && statistics.tx_packets == 0;
}

/* Whether the guest may have been restored or migrated since it booted. libvirt tells only the
 * reason for the latest change of state, so a guest that was merely paused and resumed looks the
 * same. */
static bool may_be_continued(virDomain *handle)
{
    int state = 0;
    int reason = 0;

    return virDomainGetState(handle, &state, &reason, 0) < 0 || state != VIR_DOMAIN_RUNNING ||
           reason != VIR_DOMAIN_RUNNING_BOOTED;
}

/* The balloon's time and a lease's time are both whole seconds, so one second is allowed for
 * rounding. */
static int64_t read_boot_start(virDomain *handle, const DomainDef *domain)
{
    const int64_t stamp = libvirt_read_balloon_time(handle, domain);
    return stamp ? SECONDS(stamp - 1) : 0;
}

/* The frames are counted before the boot's time is read. If the operating system of a new boot has
 * received them, its balloon driver has reported by then, so that time is not the last boot's. */
ActivitySample libvirt_boot_sample_activity(const LibvirtBoot *boot, virDomain *handle,
                                            const DomainDef *domain)
{
    ActivitySample sample = { .rx_frames = -1, .saw_boot = boot->event_time != 0 };

    for (unsigned i = 0; i < domain->nics->len; i++) {
        virDomainInterfaceStatsStruct statistics;
        if (read_statistics(handle, libvirt_domain_nic(domain, i), &statistics))
            sample.rx_frames = MAX(sample.rx_frames, 0) + MAX(statistics.rx_packets, 0);
    }
    sample.boot_start = sample.saw_boot ? boot->event_time : read_boot_start(handle, domain);
    return sample;
}

BootEstimate libvirt_boot_estimate(LibvirtBoot *boot, virDomain *handle, const DomainDef *domain)
{
    if (boot->event_time)
        return (BootEstimate){ .start = boot->event_time, .now = g_get_real_time() };

    g_mutex_lock(&boot->lock);
    BootEstimate estimate = boot->estimate;
    const bool fresh = g_get_monotonic_time() < boot->estimate_expiry;
    g_mutex_unlock(&boot->lock);
    if (fresh)
        return estimate;

    estimate = (BootEstimate){
        .start = read_boot_start(handle, domain),
        .continued = may_be_continued(handle),
        .now = g_get_real_time(),
    };

    g_mutex_lock(&boot->lock);
    estimate.start = MAX(estimate.start, boot->estimate.start);
    boot->estimate = estimate;
    boot->estimate_expiry = g_get_monotonic_time() + ESTIMATE_LIFE;
    g_mutex_unlock(&boot->lock);
    return estimate;
}
