/* Watches this host for new DHCP leases and neighbour entries. */
#include "hypervisors/libvirt/host-monitor.h"

#include "hypervisors/libvirt/lease-file.h"

#include <stdalign.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#define TABLE_LIFE SECONDS(1)

struct HostMonitor {
    Loop *loop;
    Workers *workers;
    HostMonitorListener listener;

    Watch leases;
    bool follows_leases;

    Watch neighbours;
    NetlinkSocket *netlink;
    GArray *table; /* of Neighbour: the kernel's table, and then the changes since it was read */
    int64_t table_expiry;
};

static void report_lease_file(const HostMonitor *monitor, const char *name)
{
    if (!g_str_has_suffix(name, LEASE_SUFFIX))
        return;

    g_autofree char *bridge = g_strndup(name, strlen(name) - strlen(LEASE_SUFFIX));
    monitor->listener.leases_changed(bridge, monitor->listener.data);
}

static void on_lease_folder(GIOCondition condition, void *data)
{
    HostMonitor *monitor = data;
    alignas(struct inotify_event) char buffer[4096];
    const ssize_t size = read(monitor->leases.fd, buffer, sizeof buffer);

    for (ssize_t offset = 0; offset < size;) {
        const struct inotify_event *event = (const struct inotify_event *)(buffer + offset);

        if (event->mask & IN_IGNORED)
            monitor->follows_leases = false;
        if (event->len > 0)
            report_lease_file(monitor, event->name);
        offset += sizeof *event + event->len;
    }
}

static bool table_is_current(const HostMonitor *monitor)
{
    return monitor->netlink && monitor->table && loop_now(monitor->loop) < monitor->table_expiry;
}

static void on_neighbour_table(GIOCondition condition, void *data)
{
    const HostMonitor *monitor = data;
    g_autoptr(GArray) changes = netlink_read_changes(monitor->netlink);

    if (table_is_current(monitor))
        g_array_append_vals(monitor->table, changes->data, changes->len);
    for (unsigned i = 0; i < changes->len; i++)
        monitor->listener.neighbour_changed(&g_array_index(changes, Neighbour, i),
                                            monitor->listener.data);
}

HostMonitor *libvirt_host_monitor_new(Loop *loop, Workers *workers,
                                      const HostMonitorListener *listener)
{
    HostMonitor *monitor = g_new0(HostMonitor, 1);

    monitor->loop = loop;
    monitor->workers = workers;
    monitor->listener = *listener;
    watch_init(&monitor->leases, loop, on_lease_folder, monitor);
    watch_init(&monitor->neighbours, loop, on_neighbour_table, monitor);
    return monitor;
}

void libvirt_host_monitor_free(HostMonitor *monitor)
{
    workers_close_watch(monitor->workers, &monitor->leases);
    watch_stop(&monitor->neighbours);
    g_clear_pointer(&monitor->netlink, mnl_socket_close);
    g_clear_pointer(&monitor->table, g_array_unref);
    g_free(monitor);
}

void libvirt_host_monitor_follow_leases(HostMonitor *monitor)
{
    if (monitor->follows_leases)
        return;

    if (monitor->leases.fd < 0) {
        const int fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
        if (fd < 0)
            return;
        watch_start(&monitor->leases, fd, G_IO_IN);
    }
    monitor->follows_leases = inotify_add_watch(monitor->leases.fd, LEASE_FOLDER, IN_MOVED_TO) >= 0;
}

static void follow_neighbours(HostMonitor *monitor)
{
    monitor->netlink = netlink_follow_neighbours();
    if (monitor->netlink)
        watch_start(&monitor->neighbours, mnl_socket_get_fd(monitor->netlink), G_IO_IN);
}

const GArray *libvirt_host_monitor_neighbours(HostMonitor *monitor, GError **error)
{
    if (table_is_current(monitor))
        return monitor->table;

    /* The subscription comes first, so that no change falls between it and the reading. */
    if (!monitor->netlink)
        follow_neighbours(monitor);
    g_clear_pointer(&monitor->table, g_array_unref);
    monitor->table = netlink_list_neighbours(error);
    monitor->table_expiry = loop_now(monitor->loop) + TABLE_LIFE;
    return monitor->table;
}
