/* libvirt_node_devices: the names of the host's devices. */
#include "terraform/providers/libvirt/data-sources/checksum-id.h"
#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/resources.h"

static const TfAttribute attributes[] = {
    ID_ATTRIBUTE("A checksum of `devices`."),
    { "capability", &tf_string, TF_OPTIONAL,
      .doc = "Only devices of this kind, such as `pci`, `net` or `storage`." },
    { "devices", &tf_string_set, TF_COMPUTED, .doc = "Names for `libvirt_node_device_info`." },
    { 0 },
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool read_node_devices(TfCall *call, GError **error)
{
    g_autoptr(virConnect) connection = provider_host_connect(call);
    if (!connection)
        return false;

    const char *capability = tf_get_nonempty(call->config, "capability");
    int count = virNodeNumOfDevices(connection, capability, 0);
    g_auto(GStrv) names = g_new0(char *, MAX(count, 0) + 1);
    if (count > 0)
        count = virNodeListDevices(connection, capability, names, count, 0);
    if (count < 0)
        return report_libvirt(call, NULL, "list the host's devices");

    qsort((void *)names, count, sizeof *names, compare_names);
    tf_set_strv(call->state, "devices", (const char *const *)names);

    g_autofree char *joined = g_strjoinv(" ", names);
    g_autofree char *printed = g_strconcat("[", joined, "]", NULL);
    set_checksum_id(call, printed);
    return true;
}

const TfResource node_devices_source = {
    .name = "libvirt_node_devices",
    .doc = "The names of the host's devices.",
    .attributes = attributes,
    .like_sdkv2 = true,
    .read = read_node_devices,
};
