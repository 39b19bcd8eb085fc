/* Signs, on this host, that a lease or a neighbour entry has appeared. */
#include "hypervisors/libvirt/wakeups.h"

#include "hypervisors/libvirt/lease-file.h"

#include <stdalign.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

struct Wakeups {
    Workers *workers;
    WakeupListener listener;

    Watch leases;
    bool follows_leases;

    Watch neighbours;
    NetlinkSocket *netlink;
};

static void report_lease_file(const Wakeups *wakeups, const char *name)
{
    if (!g_str_has_suffix(name, LEASE_SUFFIX))
        return;

    g_autofree char *bridge = g_strndup(name, strlen(name) - strlen(LEASE_SUFFIX));
    wakeups->listener.leases_changed(bridge, wakeups->listener.data);
}

static void on_lease_folder(GIOCondition condition, void *data)
{
    Wakeups *wakeups = data;
    alignas(struct inotify_event) char buffer[4096];
    const ssize_t size = read(wakeups->leases.fd, buffer, sizeof buffer);

    for (ssize_t offset = 0; offset < size;) {
        const struct inotify_event *event = (const struct inotify_event *)(buffer + offset);

        if (event->mask & IN_IGNORED)
            wakeups->follows_leases = false;
        if (event->len > 0)
            report_lease_file(wakeups, event->name);
        offset += sizeof *event + event->len;
    }
}

static void on_neighbour_table(GIOCondition condition, void *data)
{
    const Wakeups *wakeups = data;
    g_autoptr(GArray) changes = netlink_read_changes(wakeups->netlink);

    for (unsigned i = 0; i < changes->len; i++)
        wakeups->listener.neighbour_changed(&g_array_index(changes, Neighbour, i),
                                            wakeups->listener.data);
}

Wakeups *wakeups_new(Loop *loop, Workers *workers, const WakeupListener *listener)
{
    Wakeups *wakeups = g_new0(Wakeups, 1);

    wakeups->workers = workers;
    wakeups->listener = *listener;
    watch_init(&wakeups->leases, loop, on_lease_folder, wakeups);
    watch_init(&wakeups->neighbours, loop, on_neighbour_table, wakeups);
    return wakeups;
}

void wakeups_free(Wakeups *wakeups)
{
    workers_close_watch(wakeups->workers, &wakeups->leases);
    watch_stop(&wakeups->neighbours);
    g_clear_pointer(&wakeups->netlink, mnl_socket_close);
    g_free(wakeups);
}

void wakeups_follow_leases(Wakeups *wakeups)
{
    if (wakeups->follows_leases)
        return;

    if (wakeups->leases.fd < 0) {
        const int fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
        if (fd < 0)
            return;
        watch_start(&wakeups->leases, fd, G_IO_IN);
    }
    wakeups->follows_leases = inotify_add_watch(wakeups->leases.fd, LEASE_FOLDER, IN_MOVED_TO) >= 0;
}

void wakeups_follow_neighbours(Wakeups *wakeups)
{
    if (wakeups->netlink)
        return;

    wakeups->netlink = netlink_follow_neighbours();
    if (wakeups->netlink)
        watch_start(&wakeups->neighbours, mnl_socket_get_fd(wakeups->netlink), G_IO_IN);
}
