/* libvirt_domain: the table of its handlers, and its refresh. */
#include "terraform/providers/libvirt/domain/addresses.h"
#include "terraform/providers/libvirt/domain/adopt.h"
#include "terraform/providers/libvirt/domain/create.h"
#include "terraform/providers/libvirt/domain/lookup.h"
#include "terraform/providers/libvirt/domain/pending.h"
#include "terraform/providers/libvirt/domain/plan.h"
#include "terraform/providers/libvirt/domain/read.h"
#include "terraform/providers/libvirt/domain/schema.h"
#include "terraform/providers/libvirt/domain/update.h"
#include "terraform/providers/libvirt/resource-import.h"
#include "terraform/providers/libvirt/resources.h"

/* Copies "changes are pending" from the live definition to the state. A guest that a killed apply
 * was shutting down may be off before the next apply, and its list of pending changes vanishes
 * then. The state still tells that apply to start the guest and to wait. */
static bool read_pending(TfCall *call, virDomain *domain)
{
    g_autoptr(xmlDoc) live = domain_describe_live(call, domain);
    g_autoptr(PendingChanges) pending = pending_read(xmlDocGetRootElement(live));

    if (!pending_is_empty(pending))
        tf_set_bool(call->state, "change_pending", true);
    return !tf_failed(call);
}

static bool refresh(TfCall *call, GError **error)
{
    g_autoptr(virDomain) domain = domain_find(call);

    if (!domain) {
        if (!tf_failed(call))
            tf_gone(call);
        return !tf_failed(call);
    }

    g_autoptr(xmlDoc) stored = domain_describe(call, domain);
    const xmlNode *root = xmlDocGetRootElement(stored);
    if (!root || !domain_read(call, domain, root) || !adoption_unmark(call, domain, root))
        return false;
    if (!tf_get_bool(call->state, "running"))
        return true;
    return read_pending(call, domain) &&
           (tf_count(call->state, NICS) == 0 || domain_look(call, error));
}

const TfResource domain_resource = {
    .name = "libvirt_domain",
    .doc = "A virtual machine. Creating it waits for the addresses that its NICs ask for. A "
           "refresh looks for them once and never waits, and they stay in the state while the "
           "guest is off. An update waits again if it starts the guest, or changes the NICs or "
           "what is waited for. Destroying the domain powers it off, and leaves its volumes.\n\n"
           "**Edits.** An edit changes the domain in place, and the plan warns if the guest will "
           "restart. The domain keeps its UUID, MACs, UEFI variables, TPM state and snapshots, and "
           "whatever others have added to its definition.\n\n"
           "| edit | what happens to a running guest |\n"
           "|---|---|\n"
           "| `description`, `metadata`, `autostart`, or another `cloudinit` image or CD | It "
           "changes at once. |\n"
           "| A disk or NIC is added. | It is plugged in. The guest restarts if a `q35` machine "
           "has no free port, or if you wait for the new NIC and it has no address after 30 s. |\n"
           "| A disk or NIC is removed, a NIC is moved, a NIC that you wait for gets other "
           "`addresses`, or a data volume is replaced. | It changes at once if the guest releases "
           "the device within 15 s. Otherwise the guest restarts. |\n"
           "| `name`, `arch`, `coreos_ignition`, or another system disk | The domain is replaced. "
           "Its volumes stay. |\n"
           "| anything else | The guest restarts. |\n\n"
           "A restart never cuts the power. If the guest does not shut down in time, the apply "
           "fails, and the next one finishes the change. If the domain cannot start with its new "
           "definition, it is started with the earlier one.\n\n"
           "**Changes made on the host.** If somebody changes the memory in the stored definition, "
           "or removes a disk or NIC from it, the next apply changes that back in place. If an "
           "external snapshot or a block job moves a disk to another file, the domain stays on "
           "that file. A new domain would get the old file, so replacing the domain is refused, "
           "also with `-replace` or a taint, until you name the new file in the `disk` block or "
           "merge it back. Do the same before you destroy such a domain and keep its volume.\n\n"
           "**Failures.** If a new domain's wait times out or is interrupted, the VM runs on, and "
           "is tainted in the state. A new domain that cannot start is removed, except for an "
           "NVRAM file that `nvram.file` or a stylesheet names. After a failed update, the next "
           "apply carries on.\n\n"
           "**Differences from dmacvicar/libvirt.** That provider records some edits without "
           "making them, such as a new NIC, so the first plan after you move over may propose to "
           "make them.\n\n"
           "| | dmacvicar/libvirt | this provider |\n"
           "|---|---|---|\n"
           "| a host without KVM | fails | emulates, with a warning; `host-passthrough` becomes "
           "`maximum` |\n"
           "| `running = false` with nothing to wait for | boots and powers off | does not boot |\n"
           "| an update of a stopped domain | starts it | starts it only with `running = true` |\n"
           "| `cloudinit` replaced under the same name | the guest keeps the old image | the guest "
           "gets the new one |\n"
           "| CD-ROMs on `q35` | need a stylesheet | move to SATA |\n"
           "| a `disk.file` or `url` that ends in `.qcow2` | is attached as raw | is attached as "
           "qcow2 |\n"
           "| `metadata`, `tpm.model` | have no effect | are set |\n"
           "| VNC on hosts other than x86 | is dropped | is kept |\n"
           "| what a stylesheet has changed | is drift in every plan | is no drift |",
    .attributes = domain_attributes,
    .like_sdkv2 = true,
    .upgrade = domain_upgrade,
    .validate = domain_validate,
    .plan = domain_plan,
    .create = domain_create,
    .read = refresh,
    .update = domain_update,
    .delete = domain_delete,
    .roll_back = domain_roll_back,
    .import = import_by_uuid,
    .import_doc = "The domain's UUID, as `virsh domuuid` prints it. A stylesheet cannot be read "
                  "back, so the next apply makes those of its changes that the domain lacks.",
};
