/* One boot of a guest: when it began, and what was seen of its leases. */
#include "hypervisors/libvirt/boot.h"

#include "util/lock.h"

/* No guest gets a lease this soon after its first instruction. */
#define TOO_SOON_FOR_DHCP MILLISECONDS(500)

/* Gathering estimate takes a round trip to QEMU's monitor. */
#define ESTIMATE_LIFE SECONDS(1)

struct LibvirtBoot {
    int64_t witnessed; /* real time, or 0 */

    GMutex lock; /* never held during a call */
    LeaseHistory *history;
    BootEstimate estimate;
    int64_t estimate_expiry;
};

LibvirtBoot *libvirt_boot_new(bool witnessed)
{
    LibvirtBoot *boot = g_atomic_rc_box_new0(LibvirtBoot);

    boot->witnessed = witnessed ? g_get_real_time() : 0;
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
    const bool just_booted = g_get_real_time() - boot->witnessed < TOO_SOON_FOR_DHCP;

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

/* Only a guest that was booted, and never paused since, is known not to go on from a saved state.
 */
static bool may_be_continued(virDomain *handle)
{
    int state = 0;
    int reason = 0;

    return virDomainGetState(handle, &state, &reason, 0) < 0 || state != VIR_DOMAIN_RUNNING ||
           reason != VIR_DOMAIN_RUNNING_BOOTED;
}

/* The balloon's stamp and a lease's are both rounded, hence the second. */
static int64_t read_boot_start(virDomain *handle, const DomainDef *domain)
{
    const int64_t stamp = libvirt_read_balloon_time(handle, domain);
    return stamp ? SECONDS(stamp - 1) : 0;
}

/* The frames are counted first: once a new boot takes frames in, its balloon has reported. */
ActivitySample libvirt_boot_sample_activity(const LibvirtBoot *boot, virDomain *handle,
                                            const DomainDef *domain)
{
    ActivitySample sample = { .rx_frames = -1, .saw_boot = boot->witnessed != 0 };

    for (unsigned i = 0; i < domain->nics->len; i++) {
        virDomainInterfaceStatsStruct statistics;
        if (read_statistics(handle, libvirt_domain_nic(domain, i), &statistics))
            sample.rx_frames = MAX(sample.rx_frames, 0) + MAX(statistics.rx_packets, 0);
    }
    sample.boot_start = sample.saw_boot ? boot->witnessed : read_boot_start(handle, domain);
    return sample;
}

BootEstimate libvirt_boot_estimate(LibvirtBoot *boot, virDomain *handle, const DomainDef *domain)
{
    if (boot->witnessed)
        return (BootEstimate){ .start = boot->witnessed, .now = g_get_real_time() };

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
