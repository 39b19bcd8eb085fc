/* What the front makes of the settings and outputs of upstream providers' resources. */
#include "plugin-support.h"
#include "terraform/providers/front/fronted-provider.h"

static TfValue *vsphere_outputs_without_asking(const char *power_state)
{
    const FrontedResource *vm =
        fronted_provider_find_resource(&vsphere_fronted_provider, "vsphere_virtual_machine");
    TfValue *state =
        value_of("{'default_ip_address':'10.0.0.5','guest_ip_addresses':['10.0.0.5']}");

    tf_set_string(state, "power_state", power_state);
    vm->store_outputs(state, NULL);
    return state;
}

static void test_vsphere_vm_that_is_off_has_no_address(void)
{
    g_autoptr(TfValue) state = vsphere_outputs_without_asking("off");

    assert_value(tf_get(state, "default_ip_address"), "''");
    assert_value(tf_get(state, "guest_ip_addresses"), "[]");
}

static void test_vsphere_vm_that_is_not_asked_keeps_its_outputs(void)
{
    g_autoptr(TfValue) state = vsphere_outputs_without_asking("on");

    assert_value(tf_get(state, "default_ip_address"), "'10.0.0.5'");
    assert_value(tf_get(state, "guest_ip_addresses"), "['10.0.0.5']");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/front/vsphere/off", test_vsphere_vm_that_is_off_has_no_address);
    g_test_add_func("/front/vsphere/not-asked",
                    test_vsphere_vm_that_is_not_asked_keeps_its_outputs);
    return g_test_run();
}
