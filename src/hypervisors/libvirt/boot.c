/* One boot of a guest: when it began, and what was seen of its leases. */
#include "hypervisors/libvirt/boot.h"

#include "hypervisors/libvirt/lock.h"

#include <string.h>
#include <sys/stat.h>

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

void boot_condemn_lease(Boot *boot, const Lease *lease)
{
    HOLD_LOCK(&boot->lock);
    lease_history_condemn(boot->history, lease);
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

bool nic_is_silent(virDomain *handle, const DomainNic *nic)
{
    virDomainInterfaceStatsStruct statistics;

    return nic->device &&
           virDomainInterfaceStats(handle, nic->device, &statistics, sizeof statistics) == 0 &&
           statistics.tx_packets == 0;
}

typedef struct {
    int64_t start; /* real time, or 0 */
    bool arguments_known;
    bool loaded_state; /* it was started to take in a running guest */
} Qemu;

static void read_arguments(const char *pid, Qemu *qemu)
{
    g_autofree char *path = g_build_filename("/proc", pid, "cmdline", NULL);
    g_autofree char *arguments = NULL;
    size_t size = 0;

    if (!g_file_get_contents(path, &arguments, &size, NULL))
        return;
    for (const char *each = arguments; each < arguments + size; each += strlen(each) + 1) {
        if (g_str_equal(each, "-uuid"))
            qemu->arguments_known = true;
        if (g_str_equal(each, "-incoming") || g_str_equal(each, "-loadvm"))
            qemu->loaded_state = true;
    }
}

/* From the pid file, which anyone may read. */
static Qemu examine_qemu(virDomain *handle, const Domain *domain)
{
    g_autofree char *uri = virConnectGetURI(virDomainGetConnect(handle));
    g_autofree char *path =
        uri && strstr(uri, ":///session")
            ? g_strdup_printf("%s/libvirt/qemu/run/%s.pid", g_get_user_runtime_dir(), domain->name)
            : g_strdup_printf("/run/libvirt/qemu/%s.pid", domain->name);
    g_autofree char *pid = NULL;
    struct stat status;
    Qemu qemu = { 0 };

    if (stat(path, &status) < 0)
        return qemu;
    qemu.start = SECONDS(status.st_mtim.tv_sec) + status.st_mtim.tv_nsec / 1000;
    if (g_file_get_contents(path, &pid, NULL, NULL))
        read_arguments(g_strstrip(pid), &qemu);
    return qemu;
}

static bool may_be_continued(virDomain *handle, const Qemu *qemu)
{
    int state = 0;
    int reason = 0;

    if (qemu->loaded_state || virDomainGetState(handle, &state, &reason, 0) < 0 ||
        state != VIR_DOMAIN_RUNNING)
        return true;

    switch (reason) {
    case VIR_DOMAIN_RUNNING_BOOTED:
        return false;
    case VIR_DOMAIN_RUNNING_RESTORED:
    case VIR_DOMAIN_RUNNING_MIGRATED:
    case VIR_DOMAIN_RUNNING_FROM_SNAPSHOT:
    case VIR_DOMAIN_RUNNING_WAKEUP:
        return true;
    default: /* A pause has hidden how it started. */
        return !qemu->arguments_known;
    }
}

static BootClues gather_clues(virDomain *handle, const Domain *domain, const Site *site)
{
    const Qemu qemu = site_is_this_host(site) ? examine_qemu(handle, domain) : (Qemu){ 0 };

    /* Only the balloon follows a reboot. Its stamp and a lease's are both rounded. */
    const int64_t stamp = read_balloon_stamp(handle, domain);
    const int64_t driver_loaded = stamp ? SECONDS(stamp - 1) : 0;

    return (BootClues){
        .start = MAX(qemu.start, driver_loaded),
        .continued = may_be_continued(handle, &qemu),
        .now = g_get_real_time(),
    };
}

BootClues boot_clues(Boot *boot, virDomain *handle, const Domain *domain, const Site *site)
{
    if (boot->witnessed)
        return (BootClues){ .start = boot->witnessed, .now = g_get_real_time() };

    g_mutex_lock(&boot->lock);
    BootClues clues = boot->clues;
    const bool fresh = g_get_monotonic_time() < boot->clues_expiry;
    g_mutex_unlock(&boot->lock);
    if (fresh)
        return clues;

    clues = gather_clues(handle, domain, site);

    g_mutex_lock(&boot->lock);
    clues.start = MAX(clues.start, boot->clues.start);
    boot->clues = clues;
    boot->clues_expiry = g_get_monotonic_time() + CLUE_LIFE;
    g_mutex_unlock(&boot->lock);
    return clues;
}
