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
      .doc = "The libvirt host, such as `qemu:///system` or `qemu+ssh://root@host/system`. Both "
             "libvirt's spelling and that of dmacvicar/libvirt are accepted." },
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

    g_autofree char *uri = written ? libvirt_provider_uri_translate(written, error) : NULL;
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
    .doc =
        "This provider manages virtual machines, volumes, networks and pools on a libvirt host. It "
        "has the resources and attributes of dmacvicar/libvirt 0.8.3, and reads and writes the "
        "same state. Only an edit to your configuration replaces anything. What the host reports "
        "never does.\n\n"
        "**After a crash.** If Terraform and the provider are killed, apply again. The provider "
        "adopts the domains, volumes, pools and networks that the killed apply made, and repeats "
        "an upload that was cut short. It adopts only what was made from the same folder and "
        "workspace, on a machine of the same name. Anything else that has the name is left "
        "untouched, and the error says how to import it. A host that stops answering ends the "
        "command with an error after 30 s, or sooner if a domain's `timeouts.create` has passed. "
        "The next apply then carries on as after a crash.\n\n"
        "**Records on the host.** libvirt has no place for metadata on a volume, so the provider "
        "keeps small records as libvirt secrets without a value. `virsh secret-list` shows them as "
        "unused. There is one for each raw volume and each DHCP reservation, and one for each new "
        "volume, pool or network until the next refresh. They are removed with their objects, "
        "except those of raw volumes that Terraform does not manage, and of other people's "
        "reservations on a destroyed network. Records need libvirt's secret driver "
        "(`virtsecretd`). Without it, only domains are adopted after a crash, and each raw volume "
        "gives a warning.\n\n"
        "**Remote hosts.** A `+ssh` URI runs the `ssh` program, so all of `~/.ssh/config` applies. "
        "The host needs `virt-ssh-helper` or `nc`. Resources that are applied at the same time "
        "each use a connection of their own, so expect several logins.\n\n"
        "| in a `+ssh` URI | meaning |\n"
        "|---|---|\n"
        "| `keyfile=FILE` | This is the key to log in with. `~/` and `$VARIABLE` are expanded. |\n"
        "| `no_verify=1`, `known_hosts_verify=ignore` | An unknown host key is accepted. |\n"
        "| `knownhosts=FILE` | This file has the known host keys. libvirt's `libssh` transport is "
        "then used. |\n"
        "| `USER:PASSWORD@`, with `sshauth=ssh-password` | libvirt's `libssh2` transport is used, "
        "which it must have been built with. |\n\n"
        "`qemu:///session` is your own daemon, as it is for `virsh`. dmacvicar/libvirt uses the "
        "system's daemon for that URI too. If your state's objects are there, the plan stops and "
        "asks for `qemu:///system`.\n\n"
        "**What is tested.** The tests use a real libvirtd and QEMU on x86-64. They do not run "
        "guests of other architectures, `logical` pools with a real volume group, TPM passthrough "
        "or the TLS transport.",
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
