/* Describes the front for its reference pages. The text here holds for every upstream provider. */
#include "terraform/providers/front/front.h"

#include "terraform/plugin/codec.h"
#include "terraform/plugin/describe.h"
#include "terraform/providers/front/fronted-provider.h"

static const char doc[] =
    "The front starts the Terraform provider that you have pinned, passes everything on to it, and "
    "takes over only the wait for a VM's address. That provider still makes, changes and deletes "
    "the VM, and its other resources work as before. `guestip terraform use` puts the front in "
    "place.\n\n"
    "The front adds three things to a VM resource:\n\n"
    "- Each NIC takes rule lists, such as `wait_for_ipv4`. A NIC that has one is waited for only "
    "as its rules say, and `[]` waits for nothing.\n"
    "- The block `ready` says what must hold besides an address, such as `ssh = true`.\n"
    "- The VM has results, such as `address` and `waited_for_ipv4`.\n\n"
    "The provider's own outputs keep their shapes, and get their values from the reply that ended "
    "the wait.\n\n"
    "The front works from the schema of the version that you run. If that schema lacks something "
    "that the front needs, you get a warning, and the resource works as it does without guestip. "
    "**The front has not met a real Proxmox or vSphere**, so read your first plans.\n\n"
    "## Waiting without rules\n\n"
    "Without rules, the provider's own settings say what to wait for, as its page below explains. "
    "A VM that is off is never waited for. Loopback, link-local and container addresses never end "
    "such a wait. After 30 s it settles for a second best, such as IPv6 alone, with a warning.\n\n"
    "## When the time runs out\n\n"
    "The time limit also comes from the provider's own settings. Running out of time is always an "
    "error if the VM has a rule, or a `ready` block that sets more than `ignored_ips`. Ctrl-C is "
    "always an error too. A new VM then stays in the state, tainted. After a failed wait for "
    "changed rules, the next apply waits again.\n\n"
    "## Plans and refreshes\n\n"
    "Changing a rule or `ready` makes the next apply wait again. The provider is not told of that "
    "change, so the VM is not touched.\n\n"
    "A change that may restart the VM is followed by a wait too. The plan then shows the "
    "addresses, and everything that uses them, as \"known after apply\". Each resource's page "
    "lists the changes that leave the addresses known.\n\n"
    "A refresh asks once and never waits. It keeps the addresses while the guest still has them or "
    "is silent, and clears them when the VM is off.\n\n"
    "## Credentials and TLS\n\n"
    "The front connects with the address, the credentials and the `insecure` setting of the "
    "resource's own provider block. Where the block leaves one out, the front reads the same "
    "environment variables as that provider.\n\n"
    "To trust your own certificate authority, name its certificate in `SSL_CERT_FILE`, which the "
    "provider and guestip both read. For Proxmox, that is a copy of `/etc/pve/pve-root-ca.pem`. "
    "guestip does not read `SSL_CERT_DIR`.\n\n"
    "If the block has a setting that guestip cannot follow, such as a one-time password, the "
    "provider keeps its own wait and you get a warning. guestip's results then stay empty, and a "
    "rule is an error.\n\n"
    "## When a process is killed\n\n"
    "If the provider crashes during a wait, the wait goes on and the VM is recorded.\n\n"
    "If the front or Terraform is killed while it waits for a new VM, Terraform never hears of "
    "that VM. The front has left a record of it in `.terraform`, so the next apply in that folder "
    "takes the VM over instead of making another. **Run that apply before you change the VM's "
    "configuration or destroy the project**, or the VM is left behind. The record holds no secret "
    "from the configuration.\n\n"
    "A crash while the provider itself is still making the VM has the same effect as it has "
    "without guestip. The VM may exist and be in no state, and you then import or delete it.";

static TfValue *describe_resource(const FrontedResource *resource)
{
    const TfResource *added = &resource->added;
    TfValue *description = tf_describe_table(added->name, added->doc, added->attributes);

    tf_set_strv(description, "outputs", resource->outputs);
    tf_set_strv(description, "unrelated_to_addresses", resource->unrelated_to_addresses);
    return description;
}

static TfValue *describe_upstream(const FrontedProvider *provider)
{
    TfValue *description =
        tf_describe_table(provider->name, provider->doc, provider->provider_additions);

    tf_set_string(description, "source", provider->source);
    for (const FrontedResource *const *resource = provider->resources; *resource; resource++)
        tf_append(description, "resources", describe_resource(*resource));
    return description;
}

char *front_to_json(void)
{
    g_autoptr(TfValue) description = tf_describe_table("front", doc, NULL);

    for (const FrontedProvider *const *provider = fronted_providers; *provider; provider++)
        tf_append(description, "upstreams", describe_upstream(*provider));
    return tf_value_to_json(description);
}
