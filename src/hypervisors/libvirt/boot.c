/* One boot of a guest: when it began, and what was seen of its leases. */
#include "hypervisors/libvirt/boot.h"

#include "util/lock.h"

/* No guest gets a lease this soon after its first instruction. */
#define TOO_SOON_FOR_DHCP MILLISECONDS(500)

/* Gathering clues takes a round trip to QEMU's monitor. */
#define CLUE_LIFE SECONDS(1)

struct Boot {
    int64_t witnessed; /* real time, or 0 */

    GMutex lock; /* never held during a call */
    LeaseHistory *history;
    BootClues clues;
    int64_t clues_expiry;
};

Boot *boot_new(bool witnessed)
{
    Boot *boot = g_atomic_rc_box_new0(Boot);

    boot->witnessed = witnessed ? g_get_real_time() : 0;
    g_mutex_init(&boot->lock);
    boot->history = lease_history_new();
    return boot;
}

Boot *boot_ref(Boot *boot)
{
    return g_atomic_rc_box_acquire(boot);
}

static void boot_clear(void *data)
{
    Boot *boot = data;
    lease_history_free(boot->history);
    g_mutex_clear(&boot->lock);
}

void boot_unref(Boot *boot)
{
    g_atomic_rc_box_release_full(boot, boot_clear);
}

void boot_review_leases(Boot *boot, const Mac *mac, GArray *leases)
{
    HOLD_LOCK(&boot->lock);
    const bool just_booted = g_get_real_time() - boot->witnessed < TOO_SOON_FOR_DHCP;

    lease_history_review(boot->history, mac, leases, just_booted);
}

void boot_mark_lease_stale(Boot *boot, const Lease *lease)
{
    HOLD_LOCK(&boot->lock);
    lease_history_mark_stale(boot->history, lease);
}

int64_t read_balloon_stamp(virDomain *handle, const Domain *domain)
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

bool nic_is_silent(virDomain *handle, const DomainNic *nic)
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
static int64_t read_boot_start(virDomain *handle, const Domain *domain)
{
    const int64_t stamp = read_balloon_stamp(handle, domain);
    return stamp ? SECONDS(stamp - 1) : 0;
}

/* The frames are counted first: once a new boot takes frames in, its balloon has reported. */
LivenessSample boot_sample_liveness(const Boot *boot, virDomain *handle, const Domain *domain)
{
    LivenessSample sample = { .frames_taken = -1, .saw_boot = boot->witnessed != 0 };

    for (unsigned i = 0; i < domain->nics->len; i++) {
        virDomainInterfaceStatsStruct statistics;
        if (read_statistics(handle, domain_nic(domain, i), &statistics))
            sample.frames_taken = MAX(sample.frames_taken, 0) + MAX(statistics.rx_packets, 0);
    }
    sample.boot_start = sample.saw_boot ? boot->witnessed : read_boot_start(handle, domain);
    return sample;
}

BootClues boot_clues(Boot *boot, virDomain *handle, const Domain *domain)
{
    if (boot->witnessed)
        return (BootClues){ .start = boot->witnessed, .now = g_get_real_time() };

    g_mutex_lock(&boot->lock);
    BootClues clues = boot->clues;
    const bool fresh = g_get_monotonic_time() < boot->clues_expiry;
    g_mutex_unlock(&boot->lock);
    if (fresh)
        return clues;

    clues = (BootClues){
        .start = read_boot_start(handle, domain),
        .continued = may_be_continued(handle),
        .now = g_get_real_time(),
    };

    g_mutex_lock(&boot->lock);
    clues.start = MAX(clues.start, boot->clues.start);
    boot->clues = clues;
    boot->clues_expiry = g_get_monotonic_time() + CLUE_LIFE;
    g_mutex_unlock(&boot->lock);
    return clues;
}
