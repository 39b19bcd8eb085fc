/* How the libvirt back end decides whether a DHCP lease is from the guest's present boot. */
#include "values.h"

#include "hypervisors/libvirt/staleness.h"
#include "loop/loop.h"

enum {
    BOOT = 1000000,
    HOUR = 3600,
};

typedef struct {
    const char *path;
    AddressValidity expected;
    int64_t granted; /* seconds after the boot */
    bool endless;
    bool lease_time_unknown;
    bool start_unknown;
    bool continued;
    bool silent;
} LeaseCase;

static const LeaseCase lease_cases[] = {
    { "/staleness/lease/this-boot", VALIDITY_PRESUMED, .granted = 5 },
    { "/staleness/lease/same-second", VALIDITY_PRESUMED, .granted = 0 },
    { "/staleness/lease/earlier-boot", VALIDITY_STALE, .granted = -1 },
    { "/staleness/lease/same-second-but-silent", VALIDITY_STALE, .silent = true },
    { "/staleness/lease/restored", VALIDITY_UNDATED, -100, .continued = true },
    { "/staleness/lease/restored-and-silent", VALIDITY_UNDATED, .continued = true, .silent = true },
    { "/staleness/lease/renewed-since-restore", VALIDITY_PRESUMED, 5, .continued = true },
    { "/staleness/lease/start-unknown", VALIDITY_UNDATED, .start_unknown = true },
    { "/staleness/lease/start-unknown-silent", VALIDITY_STALE, .start_unknown = true,
      .silent = true },
    { "/staleness/lease/endless", VALIDITY_UNDATED, .endless = true },
    { "/staleness/lease/time-unknown", VALIDITY_UNDATED, .lease_time_unknown = true },
    { "/staleness/lease/in-the-future", VALIDITY_UNDATED, .granted = 12 * HOUR },
};

static void test_lease(const void *data)
{
    const LeaseCase *row = data;
    const Lease lease = {
        .expiry = row->endless ? 0 : BOOT + row->granted + HOUR,
        .lease_time = row->lease_time_unknown ? 0 : HOUR,
    };
    const BootEstimate boot = {
        .start = row->start_unknown ? 0 : SECONDS(BOOT) + MILLISECONDS(700),
        .continued = row->continued,
        .now = SECONDS(BOOT + 600),
    };

    g_assert_cmpint(libvirt_lease_classify(&lease, &boot, row->silent), ==, row->expected);
}

static void test_newest_counts(void)
{
    static const struct {
        const char *address;
        int64_t expiry;
        AddressValidity before;
        AddressValidity after;
        unsigned place;
    } rows[] = {
        { "10.0.0.1", 200, VALIDITY_PRESUMED, VALIDITY_SUPERSEDED, 1 },
        { "10.0.0.2", 300, VALIDITY_PRESUMED, VALIDITY_PRESUMED, 0 },
        { "10.0.0.3", 100, VALIDITY_PRESUMED, VALIDITY_SUPERSEDED, 2 },
        { "10.0.0.4", 900, VALIDITY_STALE, VALIDITY_STALE, 6 },
        { "10.0.0.5", 900, VALIDITY_UNDATED, VALIDITY_SUPERSEDED, 4 },
        { "fd00::1", 0, VALIDITY_UNDATED, VALIDITY_UNDATED, 3 },
        { "fd00::2", 900, VALIDITY_UNDATED, VALIDITY_SUPERSEDED, 5 },
    };
    g_autoptr(GArray) leases = g_array_new(false, false, sizeof(Lease));

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const Lease lease = {
            .address = address_of(rows[i].address),
            .expiry = rows[i].expiry,
            .validity = rows[i].before,
        };
        g_array_append_val(leases, lease);
    }
    libvirt_leases_keep_newest(leases);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const Lease *lease = &g_array_index(leases, Lease, rows[i].place);
        g_assert_cmpstr(address_text(&lease->address).text, ==, rows[i].address);
        g_assert_cmpint(lease->validity, ==, rows[i].after);
    }
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LeaseHistory, libvirt_lease_history_free)

static Lease review(LeaseHistory *history, const char *mac, int64_t expiry, bool just_booted)
{
    const Lease lease = { mac_of(mac), address_of("10.0.0.1"), .expiry = expiry };
    g_autoptr(GArray) leases = g_array_new(false, false, sizeof(Lease));

    g_array_append_val(leases, lease);
    libvirt_lease_history_review(history, &lease.mac, leases, just_booted);
    return g_array_index(leases, Lease, 0);
}

static bool is_certainly(Lease lease, AddressValidity validity)
{
    return lease.certain && lease.validity == validity;
}

#define FIRST_NIC "52:54:00:00:00:01"
#define SECOND_NIC "52:54:00:00:00:02"

static void test_stale_until_renewed(void)
{
    g_autoptr(LeaseHistory) history = libvirt_lease_history_new();

    g_assert_true(is_certainly(review(history, FIRST_NIC, 100, true), VALIDITY_STALE));
    g_assert_true(is_certainly(review(history, FIRST_NIC, 100, false), VALIDITY_STALE));
    g_assert_true(is_certainly(review(history, FIRST_NIC, 107, false), VALIDITY_PRESUMED));
    g_assert_true(is_certainly(review(history, FIRST_NIC, 107, false), VALIDITY_PRESUMED));
}

static void test_found_later_needs_dating(void)
{
    g_autoptr(LeaseHistory) history = libvirt_lease_history_new();

    g_assert_false(review(history, FIRST_NIC, 100, false).certain);
    const Lease again = review(history, FIRST_NIC, 100, false);
    g_assert_false(again.certain);

    libvirt_lease_history_mark_stale(history, &again);
    g_assert_true(is_certainly(review(history, FIRST_NIC, 100, false), VALIDITY_STALE));

    /* A NIC that is plugged in brings its old leases along. */
    g_assert_false(review(history, SECOND_NIC, 100, false).certain);
}

static void test_endless_is_never_marked_stale(void)
{
    g_autoptr(LeaseHistory) history = libvirt_lease_history_new();
    const Lease lease = review(history, FIRST_NIC, 0, true);

    libvirt_lease_history_mark_stale(history, &lease);
    g_assert_false(review(history, FIRST_NIC, 0, false).certain);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_CASES(lease_cases, test_lease);
    g_test_add_func("/staleness/newest-counts", test_newest_counts);
    g_test_add_func("/staleness/history/stale-until-renewed", test_stale_until_renewed);
    g_test_add_func("/staleness/history/found-later", test_found_later_needs_dating);
    g_test_add_func("/staleness/history/endless", test_endless_is_never_marked_stale);
    return g_test_run();
}
