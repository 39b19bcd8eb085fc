/* The libvirt provider: its block, and the list of what it serves. */
#include "terraform/plugin/provider-module.h"
#include "terraform/providers/libvirt/handler-thread.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/resources.h"
#include "terraform/providers/libvirt/stylesheet.h"
#include "terraform/providers/libvirt/volume/download.h"
#include "terraform/wait/library-client.h"
#include "terraform/wait/libvirt-provider-uri.h"

static const TfAttribute attributes[] = {
    { "uri", &tf_string, TF_OPTIONAL, .env = "LIBVIRT_DEFAULT_URI",
      .doc = "The host, such as `qemu:///system` or `qemu+ssh://root@host/system`." },
    { 0 },
};

static bool configure(TfCall *call, GError **error)
{
    const char *written = tf_get_nonempty(call->config, "uri");
    g_autoptr(GuestipError) problem = NULL;

    /* libvirt's own default depends on the user, which is no way to choose where VMs are made. */
    if (!written && !tf_is_unknown(call->config, "uri"))
        return tf_error(call, "uri", "No libvirt host",
                        "Set uri, such as to \"qemu:///system\", or LIBVIRT_DEFAULT_URI.");

    g_autofree char *uri = written ? uri_translate(written, error) : NULL;
    if (written && !uri)
        return tf_set_error_path(call, "uri");

    g_autoptr(GuestipClient) client = provider_client_new(error);
    if (!client)
        return false;
    if (!guestip_client_set(client, GUESTIP_SETTING_URI, uri, &problem)) {
        propagate_guestip_error(problem, error);
        return tf_set_error_path(call, "uri");
    }
    call->provider = provider_host_new(uri, g_steal_pointer(&client));
    return true;
}

static const TfResource *const resources[] = {
    &cloudinit_disk_resource, &combustion_resource, &domain_resource, &ignition_resource,
    &network_resource,        &pool_resource,       &volume_resource, NULL,
};

static const TfResource *const data_sources[] = {
    &dns_host_template_source,
    &dns_srv_template_source,
    &dnsmasq_options_template_source,
    &node_device_info_source,
    &node_devices_source,
    &node_info_source,
    NULL,
};

static TfProvider provider = {
    .name = "libvirt",
    .doc = "Virtual machines, volumes, networks and pools on a libvirt host, with the schema of "
           "dmacvicar/libvirt 0.8.3.",
    .attributes = attributes,
    .configure = configure,
    .free = provider_host_free,
};

const TfProvider *libvirt_provider(void)
{
    download_init();
    stylesheet_init();
    if (!provider.resources) {
        provider.resources = handler_thread_wrap_resources(resources);
        provider.data_sources = handler_thread_wrap_resources(data_sources);
    }
    return &provider;
}

const TfModule libvirt_provider_module = { libvirt_provider };
