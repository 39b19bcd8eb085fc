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
    .doc = "A virtual machine. Creating it waits for the addresses that its NICs ask for. An edit "
           "changes it in place, with a restart if need be. Destroying it powers it off, and "
           "leaves its volumes.",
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
