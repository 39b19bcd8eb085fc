/* How the vSphere back end turns updates of a VM's properties into observations. */
#include "hypervisors/vsphere/inventory.h"
#include "hypervisors/vsphere/observe.h"
#include "hypervisors/vsphere/staleness.h"
#include "support.h"

#include <string.h>

#define TAG(name, content) "<" #name ">" content "</" #name ">"
#define SET(path, value) TAG(changeSet, TAG(name, path) TAG(op, "assign") TAG(val, value))
#define UNSET(path) TAG(changeSet, TAG(name, path) TAG(op, "assign"))
#define MISSING(property, type) \
    TAG(missingSet, TAG(path, property) TAG(fault, "<fault type='" type "'/>"))
#define CARD(number, mac) TAG(VirtualDevice, TAG(key, number) TAG(macAddress, mac))
#define NIC(mac, content) TAG(GuestNicInfo, TAG(macAddress, mac) content)
#define IP(address, prefix) \
    TAG(ipConfig, TAG(ipAddress, TAG(ipAddress, address) TAG(prefixLength, prefix)))
#define ROUTE(prefix, via) \
    SET("guest.ipStack", \
        TAG(GuestStackInfo, \
            TAG(ipRouteConfig, TAG(ipRoute, TAG(network, "0.0.0.0") TAG(prefixLength, prefix) \
                                                TAG(gateway, via)))))

static const char running[] =
    SET("runtime.powerState", "poweredOn") SET("guest.toolsRunningStatus", "guestToolsRunning")
        SET("config.hardware.device", CARD("4001", MAC_B) CARD("4000", MAC_A))
            SET("guest.net", NIC(MAC_A, IP("10.0.0.5", "24")) NIC(MAC_B, IP("10.0.1.5", "24")));

static bool apply(VsphereInventory *inventory, const char *kind, const char *changes,
                  GError **error)
{
    g_autofree char *updates = g_strdup_printf(
        TAG(returnval,
            TAG(filterSet, TAG(filter, "details")
                               TAG(objectSet, TAG(kind, "%s") "<obj type='VirtualMachine'>vm-1"
                                                              "</obj>%s"))),
        kind, changes);
    g_autofree char *message = vsphere_soap_request("PollResponse", "T", "", updates);
    g_autoptr(xmlDoc) reply = vsphere_soap_parse(message, strlen(message), "Poll", NULL, NULL);

    g_assert_nonnull(reply);
    return vsphere_inventory_apply(inventory, vsphere_soap_result(reply), "details", error);
}

static Observation *look_after(const char *changes, Topic topic, GError **error)
{
    g_autoptr(VsphereInventory) inventory = vsphere_inventory_new();

    g_assert_true(apply(inventory, "enter", running, NULL));
    if (!apply(inventory, "modify", changes, error))
        return NULL;
    return vsphere_observe(vsphere_inventory_get(inventory, "vm-1"), topic, error);
}

typedef struct {
    const char *path;
    const char *changes;
    const char *expected;
} Case;

static const Case address_cases[] = {
    { "/inventory/unset", UNSET("guest.net"), "" },
    { "/inventory/plain-list", SET("guest.net", NIC(MAC_A, TAG(ipAddress, "10.0.0.6"))),
      "- " MAC_A " 10.0.0.6" },
    { "/inventory/zero-prefix", SET("guest.net", NIC(MAC_A, IP("10.0.0.6", "0"))),
      "- " MAC_A " 10.0.0.6" },
    { "/inventory/no-address", SET("guest.net", NIC("junk", IP("junk", "24"))), "- -" },
    { "/inventory/guest-changed-its-mac",
      SET("guest.net", NIC(MAC_C, TAG(deviceConfigId, "4001") IP("10.0.0.6", "8"))),
      "- " MAC_B " 10.0.0.6/8" },
    { "/inventory/primary-is-on-no-nic",
      SET("guest.net", NIC(MAC_A, "")) SET("guest.ipAddress", "172.17.0.1"), "- " MAC_A },
    { "/inventory/primary-alone", UNSET("guest.net") SET("guest.ipAddress", "192.168.1.1"),
      "- " MAC_A " 192.168.1.1" },
    { "/inventory/primary-of-a-bridge", UNSET("guest.net") SET("guest.ipAddress", "172.17.0.1"),
      "- " MAC_A },
    { "/inventory/bridge-in-the-plain-list",
      SET("guest.net", NIC(MAC_A, TAG(ipAddress, "192.168.122.1"))), "- " MAC_A },
    { "/inventory/nic-has-a-bridges-default", SET("guest.net", NIC(MAC_A, IP("172.17.0.1", "16"))),
      "- " MAC_A " 172.17.0.1/16" },
    { "/inventory/unknown-property", SET("guest.other", "x") MISSING("x", "InvalidProperty"),
      "- " MAC_A " 10.0.0.5/24; - " MAC_B " 10.0.1.5/24" },
};

static void test_addresses(const void *data)
{
    const Case *row = data;
    g_autoptr(Observation) seen = look_after(row->changes, TOPIC_AGENT, NULL);
    g_autoptr(Observation) expected = interfaces_from_text(row->expected);

    g_assert_nonnull(seen);
    g_ptr_array_set_size(seen->notes, 0);
    g_ptr_array_set_size(seen->warnings, 0);
    g_assert_true(observation_equal(seen, expected));
}

static const Case route_cases[] = {
    { "/inventory/route/subnet-decides", ROUTE("0", TAG(ipAddress, "10.0.1.1") TAG(device, "0")),
      MAC_B },
    { "/inventory/route/off-link", ROUTE("0", TAG(ipAddress, "10.9.9.1") TAG(device, "1")), MAC_B },
    { "/inventory/route/no-gateway", ROUTE("0", TAG(device, "0")), MAC_A },
    { "/inventory/route/unknown-device", ROUTE("0", TAG(device, "2")), NULL },
    { "/inventory/route/not-default", ROUTE("1", TAG(device, "0")), NULL },
};

static void test_route(const void *data)
{
    const Case *row = data;
    g_autoptr(Observation) seen = look_after(row->changes, TOPIC_ROUTES, NULL);

    g_assert_cmpuint(seen->gateways->len, ==, row->expected != NULL);
    if (row->expected) {
        const MacText mac = mac_text(&((Gateway *)seen->gateways->pdata[0])->mac);
        g_assert_cmpstr(mac.text, ==, row->expected);
    }
}

#define TOOLS_UP SET("guest.toolsRunningStatus", "guestToolsRunning")
#define TOOLS_DOWN SET("guest.toolsRunningStatus", "guestToolsNotRunning")
#define POWER(state) SET("runtime.powerState", state)
#define PRIMARY(address) SET("guest.ipAddress", address)
#define NET(address) SET("guest.net", NIC(MAC_A, IP(address, "24")))
#define STATUS(word) \
    SET("guest.customizationInfo", TAG(customizationStatus, "TOOLSDEPLOYPKG_" word))
#define PACKAGE SET("config.tools.pendingCustomization", "imcf-1")
#define NO_PACKAGE UNSET("config.tools.pendingCustomization")

typedef struct {
    const char *path;
    AddressValidity expected;
    const char *updates[4];
} RestartCase;

static const RestartCase restart_cases[] = {
    { "/inventory/restart/no-report", VALIDITY_STALE, { TOOLS_DOWN, TOOLS_UP } },
    { "/inventory/restart/report", VALIDITY_CURRENT, { TOOLS_DOWN, TOOLS_UP NET("10.0.0.6") } },
    { "/inventory/restart/early-report",
      VALIDITY_CURRENT,
      { TOOLS_DOWN, NET("10.0.0.6"), TOOLS_UP } },
    { "/inventory/restart/changed-on-stopping",
      VALIDITY_STALE,
      { TOOLS_DOWN NET("10.0.0.5"), TOOLS_UP } },
    { "/inventory/restart/changed-while-off",
      VALIDITY_STALE,
      { POWER("poweredOff"), NET("10.0.0.5"), POWER("poweredOn") } },
    { "/inventory/restart/primary-cleared",
      VALIDITY_STALE,
      { TOOLS_DOWN, UNSET("guest.ipAddress"), TOOLS_UP } },
    { "/inventory/restart/primary-confirms",
      VALIDITY_CURRENT,
      { TOOLS_DOWN, TOOLS_UP PRIMARY("10.0.0.5") } },
    { "/inventory/restart/primary-differs",
      VALIDITY_STALE,
      { TOOLS_DOWN, TOOLS_UP PRIMARY("10.0.0.6") } },
    { "/inventory/restart/resumed",
      VALIDITY_CURRENT,
      { POWER("suspended"), TOOLS_DOWN, POWER("poweredOn"), TOOLS_UP } },
    { "/inventory/restart/new-boot-time",
      VALIDITY_STALE,
      { SET("runtime.bootTime", "1"), SET("runtime.bootTime", "2") } },
    { "/inventory/customization/ends-before-the-report",
      VALIDITY_UNCUSTOMIZED,
      { STATUS("RUNNING"), STATUS("SUCCEEDED") } },
    { "/inventory/customization/report-follows",
      VALIDITY_CURRENT,
      { STATUS("RUNNING"), STATUS("SUCCEEDED"), NET("10.0.0.6") } },
    { "/inventory/customization/package-goes-with-no-status",
      VALIDITY_UNCUSTOMIZED,
      { PACKAGE, NO_PACKAGE } },
    { "/inventory/customization/status-still-idle",
      VALIDITY_UNCUSTOMIZED,
      { STATUS("IDLE") PACKAGE, NO_PACKAGE, NET("10.0.0.6") } },
    { "/inventory/customization/status-of-an-earlier-one",
      VALIDITY_UNCUSTOMIZED,
      { STATUS("SUCCEEDED"), PACKAGE, NO_PACKAGE, NET("10.0.0.6") } },
    { "/inventory/customization/status-catches-up",
      VALIDITY_CURRENT,
      { STATUS("SUCCEEDED"), PACKAGE, STATUS("RUNNING") NO_PACKAGE,
        STATUS("SUCCEEDED") NET("10.0.0.6") } },
};

static AddressValidity first_validity(const VsphereInventory *inventory)
{
    g_autoptr(Observation) seen =
        vsphere_observe(vsphere_inventory_get(inventory, "vm-1"), TOPIC_AGENT, NULL);
    const Interface *interface = seen->interfaces->pdata[0];

    return g_array_index(interface->addresses, SeenAddress, 0).validity;
}

static void test_restart(const void *data)
{
    const RestartCase *row = data;
    g_autoptr(VsphereInventory) inventory = vsphere_inventory_new();

    g_assert_true(apply(inventory, "enter", running, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(row->updates) && row->updates[i]; i++)
        g_assert_true(apply(inventory, "modify", row->updates[i], NULL));
    g_assert_cmpint(first_validity(inventory), ==, row->expected);
}

static void test_silence_confirms_leftovers(void)
{
    g_autoptr(VsphereInventory) inventory = vsphere_inventory_new();

    g_assert_true(apply(inventory, "enter", running, NULL));
    VsphereVmRecord *record = vsphere_inventory_get(inventory, "vm-1");
    g_assert_true(apply(inventory, "modify", TOOLS_DOWN, NULL));
    vsphere_staleness_advance(record, SECONDS(1));
    g_assert_true(apply(inventory, "modify", TOOLS_UP, NULL));
    vsphere_staleness_advance(record, SECONDS(100));

    vsphere_staleness_advance(record, SECONDS(129));
    g_assert_cmpint(first_validity(inventory), ==, VALIDITY_STALE);
    vsphere_staleness_advance(record, SECONDS(130));
    g_assert_cmpint(first_validity(inventory), ==, VALIDITY_CURRENT);
}

static AddressValidity validity_after_customization_that_ended(int seconds_ago)
{
    g_autoptr(VsphereInventory) inventory = vsphere_inventory_new();
    g_autoptr(GDateTime) end =
        g_date_time_new_from_unix_utc(g_get_real_time() / SECONDS(1) - seconds_ago);
    g_autofree char *time = g_date_time_format_iso8601(end);
    g_autofree char *changes = g_strdup_printf(
        "%s" SET("guest.customizationInfo",
                 TAG(customizationStatus, "TOOLSDEPLOYPKG_SUCCEEDED") TAG(endTime, "%s")),
        running, time);

    g_assert_true(apply(inventory, "enter", changes, NULL));
    return first_validity(inventory);
}

static void test_a_wait_that_begins_after_a_customization(void)
{
    g_assert_cmpint(validity_after_customization_that_ended(1), ==, VALIDITY_UNCUSTOMIZED);
    g_assert_cmpint(validity_after_customization_that_ended(31), ==, VALIDITY_CURRENT);
}

static void test_primary_goes_with_the_nics(void)
{
    g_autoptr(VsphereInventory) inventory = vsphere_inventory_new();

    g_assert_true(apply(inventory, "enter", running, NULL));
    g_assert_true(apply(inventory, "modify", PRIMARY("10.9.0.1"), NULL));
    g_assert_true(apply(inventory, "modify", UNSET("guest.net"), NULL));

    g_autoptr(Observation) seen =
        vsphere_observe(vsphere_inventory_get(inventory, "vm-1"), TOPIC_AGENT, NULL);
    g_assert_cmpuint(seen->interfaces->len, ==, 0);
}

static void test_nics_go_by_key(void)
{
    g_autoptr(Observation) seen = look_after("", TOPIC_MACHINE, NULL);
    g_autoptr(Observation) expected = machine_from_text("0 " MAC_A "; 1 " MAC_B);

    g_assert_true(observation_equal(seen, expected));
}

static void test_withheld_properties(void)
{
    g_autoptr(GError) denied = NULL;
    g_autoptr(GError) expired = NULL;

    g_assert_null(look_after(MISSING("guest.net", "NoPermission"), TOPIC_AGENT, &denied));
    g_assert_error(denied, REASON_ERROR, REASON_DENIED);
    g_assert_null(look_after(MISSING("name", "NotAuthenticated"), TOPIC_AGENT, &expired));
    g_assert_error(expired, VSPHERE_FAULT, FAULT_STATE_LOST);
}

static void test_endless_interfaces(void)
{
    g_autoptr(GString) nics = g_string_new(NULL);
    g_autoptr(GError) error = NULL;

    for (int i = 0; i <= 10000; i++)
        g_string_append(nics, "<GuestNicInfo/>");
    g_autofree char *changes = g_strdup_printf(SET("guest.net", "%s"), nics->str);

    g_assert_null(look_after(changes, TOPIC_AGENT, &error));
    g_assert_error(error, REASON_ERROR, REASON_BAD_REPLY);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_CASES(address_cases, test_addresses);
    ADD_CASES(route_cases, test_route);
    ADD_CASES(restart_cases, test_restart);
    g_test_add_func("/inventory/restart/silence-confirms", test_silence_confirms_leftovers);
    g_test_add_func("/inventory/customization/just-ended",
                    test_a_wait_that_begins_after_a_customization);
    g_test_add_func("/inventory/primary-goes-with-the-nics", test_primary_goes_with_the_nics);
    g_test_add_func("/inventory/nics-go-by-key", test_nics_go_by_key);
    g_test_add_func("/inventory/withheld-properties", test_withheld_properties);
    g_test_add_func("/inventory/endless-interfaces", test_endless_interfaces);
    return g_test_run();
}
