/* Opens a libvirt connection without making polkit show a password dialog.
 *
 * We first ask polkit ourselves, without interaction. If it wants a password, we still cannot know
 * whether the daemon uses polkit at all. So we connect anyway, with an authentication agent of our
 * own registered for that moment. Nothing serves that agent's D-Bus path, so it fails every
 * request. */
#include "hypervisors/libvirt/polkit.h"

#include "hypervisors/libvirt/connect/uri.h"
#include "loop/resources.h"
#include "util/lock.h"
#include "util/reason.h"

#include <gio/gio.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum {
    CALL_LIMIT_MS = 10000,
    /* These are for the bus's socket, GDBus's main contexts and the connection to libvirt. */
    DESCRIPTORS_NEEDED = 10,
};

static const char agent_path[] = "/guestip/NoDialog";

/* No dialog can appear for root, whom the daemon lets in without asking, nor for a remote daemon,
 * whose client is a process on that host with no desktop. */
static bool may_meet_polkit(const char *uri)
{
    const char *chosen = uri ? uri : g_getenv("LIBVIRT_DEFAULT_URI");

    if (geteuid() == 0 || libvirt_uri_names_host(chosen))
        return false;
    return !chosen || !(g_str_has_prefix(chosen, "test:") || g_str_has_suffix(chosen, "/session"));
}

/* This makes a private connection, because GIO's shared one ends the process if the bus goes
 * away. */
static GDBusConnection *connect_to_system_bus(void)
{
    const GDBusConnectionFlags flags = G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
                                       G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION;
    g_autofree char *address = g_dbus_address_get_for_bus_sync(G_BUS_TYPE_SYSTEM, NULL, NULL);

    return address ? g_dbus_connection_new_for_address_sync(address, flags, NULL, NULL, NULL)
                   : NULL;
}

static GVariant *call_polkit(GDBusConnection *bus, const char *method, GVariant *arguments,
                             const char *reply_type)
{
    return g_dbus_connection_call_sync(
        bus, "org.freedesktop.PolicyKit1", "/org/freedesktop/PolicyKit1/Authority",
        "org.freedesktop.PolicyKit1.Authority", method, arguments, G_VARIANT_TYPE(reply_type),
        G_DBUS_CALL_FLAGS_NONE, CALL_LIMIT_MS, NULL, NULL);
}

/* Sets *is_lasting if polkit allows the action by a rule, so that it need not be asked again. An
 * authorization that rests on a recently typed password expires, and so does not count. */
static bool polkit_wants_password(GDBusConnection *bus, const char *action, atomic_bool *is_lasting)
{
    GVariant *question =
        g_variant_new_parsed("(('system-bus-name', {'name': <%s>}), %s, @a{ss} {}, uint32 0, '')",
                             g_dbus_connection_get_unique_name(bus), action);
    g_autoptr(GVariant) reply = call_polkit(bus, "CheckAuthorization", question, "((bba{ss}))");
    if (!reply)
        return false;

    gboolean is_allowed = false;
    gboolean is_challenge = false;
    g_autoptr(GVariant) details = NULL;
    g_variant_get(reply, "((bb@a{ss}))", &is_allowed, &is_challenge, &details);
    *is_lasting =
        is_allowed && !g_variant_lookup(details, "polkit.temporary_authorization_id", "&s", NULL);
    return is_challenge;
}

/* polkit looks the start time up if it is 0. */
static GVariant *this_process(void)
{
    return g_variant_new_parsed(
        "('unix-process', {'pid': <%u>, 'start-time': <uint64 0>, 'uid': <%i>})", (guint32)getpid(),
        (gint32)getuid());
}

static virConnect *open_with_own_agent(GDBusConnection *bus, const char *uri, unsigned flags,
                                       GError **error)
{
    /* A process can have only one authentication agent at a time. */
    static GMutex lock;
    HOLD_LOCK(&lock);

    g_autoptr(GVariant) registered =
        call_polkit(bus, "RegisterAuthenticationAgent",
                    g_variant_new("(@(sa{sv})ss)", this_process(), "C", agent_path), "()");
    if (!registered) {
        g_set_error(error, REASON_ERROR, REASON_DENIED,
                    "polkit wants a password for access to libvirt, and guestip asks for none. "
                    "Join the libvirt group.");
        return NULL;
    }

    virConnect *connection = libvirt_open(uri, flags, error);
    G_GNUC_UNUSED g_autoptr(GVariant) unregistered =
        call_polkit(bus, "UnregisterAuthenticationAgent",
                    g_variant_new("(@(sa{sv})s)", this_process(), agent_path), "()");
    return connection;
}

virConnect *libvirt_open_without_dialog(const char *uri, unsigned flags, GError **error)
{
    static atomic_bool may_manage;
    static atomic_bool may_monitor;
    const bool read_only = flags & VIR_CONNECT_RO;
    atomic_bool *is_allowed = read_only ? &may_monitor : &may_manage;

    if (*is_allowed || !may_meet_polkit(uri))
        return libvirt_open(uri, flags, error);
    if (!resources_check_descriptors(DESCRIPTORS_NEEDED, error) ||
        !resources_check_threads(1, error))
        return NULL;

    g_autoptr(GDBusConnection) bus = connect_to_system_bus();
    if (!bus)
        return libvirt_open(uri, flags, error);

    const char *action = read_only ? "org.libvirt.unix.monitor" : "org.libvirt.unix.manage";
    virConnect *connection = polkit_wants_password(bus, action, is_allowed)
                                 ? open_with_own_agent(bus, uri, flags, error)
                                 : libvirt_open(uri, flags, error);
    g_dbus_connection_close_sync(bus, NULL, NULL);
    return connection;
}
