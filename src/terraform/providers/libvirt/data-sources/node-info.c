/* libvirt_node_info: the host's processors and memory. */
#include "terraform/providers/libvirt/data-sources/checksum-id.h"
#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/resources.h"

static const TfAttribute attributes[] = {
    ID_ATTRIBUTE("A checksum of the other attributes."),
    { "cpu_model", &tf_string, TF_COMPUTED, .doc = "The architecture, such as `x86_64`." },
    { "cpu_cores_total", &tf_int, TF_COMPUTED, .doc = "The logical CPUs that are online." },
    { "numa_nodes", &tf_int, TF_COMPUTED,
      .doc = "The number of NUMA nodes, which is 1 if memory is uniform." },
    { "cpu_sockets", &tf_int, TF_COMPUTED, .doc = "Sockets in each NUMA node." },
    { "cpu_cores_per_socket", &tf_int, TF_COMPUTED, .doc = "Cores in each socket." },
    { "cpu_threads_per_core", &tf_int, TF_COMPUTED, .doc = "Threads in each core." },
    { "memory_total_kb", &tf_int, TF_COMPUTED, .doc = "The memory, in KiB." },
    { 0 },
};

static bool read_node_info(TfCall *call, GError **error)
{
    g_autoptr(virConnect) connection = provider_host_connect(call);
    virNodeInfo node;

    if (!connection)
        return false;
    if (virNodeGetInfo(connection, &node) < 0)
        return report_libvirt(call, NULL, "describe the host");

    g_autofree char *model = g_strndup(node.model, sizeof node.model);
    tf_set_string(call->state, "cpu_model", model);
    tf_set_int(call->state, "cpu_cores_total", node.cpus);
    tf_set_int(call->state, "numa_nodes", node.nodes);
    tf_set_int(call->state, "cpu_sockets", node.sockets);
    tf_set_int(call->state, "cpu_cores_per_socket", node.cores);
    tf_set_int(call->state, "cpu_threads_per_core", node.threads);
    tf_set_int(call->state, "memory_total_kb", (int64_t)node.memory);

    g_autofree char *all = g_strdup_printf("%s %lu %u %u %u %u %u", model, node.memory, node.cpus,
                                           node.nodes, node.sockets, node.cores, node.threads);
    set_checksum_id(call, all);
    return true;
}

const TfResource node_info_source = {
    .name = "libvirt_node_info",
    .doc = "The host's processors and memory.",
    .attributes = attributes,
    .like_sdkv2 = true,
    .read = read_node_info,
};
