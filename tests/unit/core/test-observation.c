/* Tests which differences between two observations count as a change of address. */
#include "core/observation.h"

static Observation *observe(const char *text, AddressValidity validity)
{
    Observation *observation = observation_new();
    Interface *interface = observation_add_interface(observation, "eth0", NULL);
    Address address;

    if (text) {
        g_assert_true(address_parse(text, &address));
        interface_add_address(interface, &address, validity);
    }
    return observation;
}

static bool is_same_as_current(const char *text, AddressValidity validity)
{
    g_autoptr(Observation) current = observe("10.0.0.2", VALIDITY_CURRENT);
    g_autoptr(Observation) other = observe(text, validity);

    return observation_has_same_addresses(current, other);
}

static void test_same_addresses(void)
{
    g_assert_true(is_same_as_current("10.0.0.2", VALIDITY_CURRENT));
    g_assert_true(is_same_as_current("10.0.0.2", VALIDITY_PRESUMED));
    g_assert_false(is_same_as_current("10.0.0.2", VALIDITY_TENTATIVE));
    g_assert_false(is_same_as_current("10.0.0.3", VALIDITY_CURRENT));
    g_assert_false(is_same_as_current(NULL, VALIDITY_CURRENT));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/observation/same-addresses", test_same_addresses);
    return g_test_run();
}
