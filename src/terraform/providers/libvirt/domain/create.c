/* Creating and destroying a domain. */
#include "terraform/providers/libvirt/domain/create.h"

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/domain/addresses.h"
#include "terraform/providers/libvirt/domain/adopt.h"
#include "terraform/providers/libvirt/domain/definition.h"
#include "terraform/providers/libvirt/domain/disks.h"
#include "terraform/providers/libvirt/domain/lookup.h"
#include "terraform/providers/libvirt/domain/metadata.h"
#include "terraform/providers/libvirt/domain/nic-reservations.h"
#include "terraform/providers/libvirt/domain/nics.h"
#include "terraform/providers/libvirt/domain/power.h"
#include "terraform/providers/libvirt/domain/read.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/resource-import.h"
#include "terraform/providers/libvirt/xml-path.h"
#include "terraform/wait/attributes.h"

typedef struct {
    /* An adopted domain may have run for long, so a create that fails does not remove it. */
    bool adopted;
    /* The flag with which a failed create undefines the domain. An NVRAM file that the user or a
     * stylesheet named may have existed before, and so is kept. */
    unsigned nvram_flag;
} Creation;

static bool remove_domain(TfCall *call, virDomain *domain, unsigned nvram_flag)
{
    const unsigned flags = nvram_flag | VIR_DOMAIN_UNDEFINE_MANAGED_SAVE |
                           VIR_DOMAIN_UNDEFINE_SNAPSHOTS_METADATA |
                           VIR_DOMAIN_UNDEFINE_CHECKPOINTS_METADATA;
    const bool persistent = virDomainIsPersistent(domain) != 0;

    if (!power_force_off(call, domain) ||
        !nics_release(call, virDomainGetConnect(domain), call->state, NULL))
        return false;
    if (!persistent || virDomainUndefineFlags(domain, flags) == 0)
        return true;

    /* Drivers other than QEMU's, and old daemons, lack some of those flags. */
    const bool unknown_flag =
        last_error_is(VIR_ERR_INVALID_ARG) || last_error_is(VIR_ERR_NO_SUPPORT);
    return (unknown_flag && virDomainUndefine(domain) == 0) ||
           report_libvirt(call, NULL, "undefine the domain");
}

static void finish_and_mark(TfCall *call, virConnect *connection, xmlNode *root,
                            const GArray *disks)
{
    g_autofree char *checksum = definition_checksum(root);

    definition_finish(call, connection, root, disks);
    adoption_mark(root, checksum);
}

/* Takes over a killed apply's domain. If the configuration has been edited since, the domain is
 * shut down and gets the new definition. Otherwise only its mark changes, and it goes on
 * running. */
static virDomain *adopt(TfCall *call, virDomain *domain, const GArray *disks)
{
    virConnect *connection = virDomainGetConnect(domain);
    g_autoptr(xmlDoc) stored = domain_describe(call, domain);
    xmlNode *existing = xmlDocGetRootElement(stored);
    if (!existing)
        return NULL;
    if (!adoption_is_allowed(existing)) {
        report_name_taken(call, "domain", xml_value(existing, "name"), xml_value(existing, "uuid"));
        return NULL;
    }

    adoption_take_identifiers(call, connection, existing);
    g_autoptr(xmlDoc) definition =
        domain_definition(call, connection, call->state, disks, DEFINITION_FOR_UPDATE);
    xmlNode *root = xmlDocGetRootElement(definition);
    if (!root)
        return NULL;

    g_autofree char *checksum = definition_checksum(root);
    if (adoption_has_checksum(existing, checksum)) {
        adoption_mark(existing, checksum);
        return definition_store(call, connection, existing);
    }
    finish_and_mark(call, connection, root, disks);
    xml_put(root, "uuid", xml_value(existing, "uuid"));
    return power_shut_down(call, domain) ? definition_store(call, connection, root) : NULL;
}

static virDomain *define_or_adopt(TfCall *call, virConnect *connection, Creation *creation)
{
    if (!nics_resolve(call, connection))
        return NULL;
    for (size_t i = 0; i < tf_count(call->state, "disk"); i++)
        disk_choose_wwn(tf_edit_item(call->state, "disk", i));

    g_autoptr(GArray) disks = disk_slots_of(call->state);
    g_autoptr(xmlDoc) definition =
        domain_definition(call, connection, call->state, disks, DEFINITION_FOR_CREATE);
    xmlNode *root = xmlDocGetRootElement(definition);
    if (!root)
        return NULL;

    const char *name = xml_value(root, "name");
    g_autoptr(virDomain) existing = name ? virDomainLookupByName(connection, name) : NULL;
    creation->adopted = existing != NULL;
    if (existing)
        return adopt(call, existing, disks);

    const char *nvram = xml_value(root, "os/nvram/source/@file") ?: xml_value(root, "os/nvram");
    creation->nvram_flag =
        nvram && *nvram ? VIR_DOMAIN_UNDEFINE_KEEP_NVRAM : VIR_DOMAIN_UNDEFINE_NVRAM;
    finish_and_mark(call, connection, root, disks);
    return definition_store(call, connection, root);
}

static bool prepare(TfCall *call, virDomain *domain)
{
    if (!power_set_autostart(call, domain) ||
        (tf_get_nonempty(call->state, "metadata") && !metadata_store_text(call, domain)))
        return false;

    g_autoptr(xmlDoc) stored = domain_describe(call, domain);
    return stored && domain_read(call, domain, xmlDocGetRootElement(stored)) &&
           nics_reserve(call, virDomainGetConnect(domain));
}

/* Shuts down a domain with `running = false`. An error would taint the domain, so a guest that does
 * not obey causes only a warning, and the next apply asks it again. */
static bool stop_after_wait(TfCall *call, virDomain *domain)
{
    if (power_try_shutdown(call, domain))
        tf_set_bool(call->state, "running", false);
    else if (!tf_failed(call))
        tf_warning(call, "running", "The guest did not shut down",
                   "It was started for its address, and still runs. The next apply asks it again.");
    return !tf_failed(call);
}

static bool bring_up(TfCall *call, Creation *creation, GError **error)
{
    const bool running = tf_get_bool(call->state, "running");
    const bool awaited = domain_is_awaited(call->state);
    g_autoptr(virConnect) connection = provider_host_connect(call);
    g_autoptr(virDomain) domain = connection ? define_or_adopt(call, connection, creation) : NULL;
    char uuid[VIR_UUID_STRING_BUFLEN];
    if (!domain)
        return false;

    virDomainGetUUIDString(domain, uuid);
    tf_set_string(call->state, "id", uuid);
    tf_set_bool(call->state, "change_pending", false);
    results_clear(call->state);
    tf_keep_state(call);

    if (!prepare(call, domain) || ((running || awaited) && !power_start(call, domain))) {
        if (creation->adopted || remove_domain(call, domain, creation->nvram_flag))
            tf_gone(call);
        return false;
    }
    if (running || awaited)
        tf_set_bool(call->state, "running", true);
    if (!awaited)
        return running || stop_after_wait(call, domain);

    /* The daemon may be restarted during a wait, so the domain is looked up again afterwards. */
    g_autoptr(virDomain) ready = domain_wait(call, error) ? domain_find(call) : NULL;
    if (ready)
        nics_reserve_leases(call, virDomainGetConnect(ready));
    return ready && (running || stop_after_wait(call, ready));
}

/* If Terraform has exited meanwhile, the create undoes itself rather than leave that to
 * domain_roll_back(). Only the configuration tells whether the NVRAM file may be deleted, and a
 * roll-back is not given one. */
bool domain_create(TfCall *call, GError **error)
{
    Creation creation = { .nvram_flag = VIR_DOMAIN_UNDEFINE_KEEP_NVRAM };
    const bool done = bring_up(call, &creation, error);

    if (!tf_terraform_has_exited(call) || !tf_get_nonempty(call->state, "id"))
        return done;

    g_autoptr(virDomain) domain = creation.adopted ? NULL : domain_find(call);
    if (creation.adopted || (domain && remove_domain(call, domain, creation.nvram_flag)))
        tf_gone(call);
    return false;
}

static bool find_and_remove(TfCall *call, unsigned nvram_flag)
{
    g_autoptr(virDomain) domain = domain_find(call);
    if (domain)
        return remove_domain(call, domain, nvram_flag);

    g_autoptr(virConnect) connection = tf_failed(call) ? NULL : provider_host_connect(call);
    return connection && nics_release(call, connection, call->state, NULL);
}

bool domain_delete(TfCall *call, GError **error)
{
    return find_and_remove(call, VIR_DOMAIN_UNDEFINE_NVRAM);
}

bool domain_roll_back(TfCall *call, GError **error)
{
    return find_and_remove(call, VIR_DOMAIN_UNDEFINE_KEEP_NVRAM);
}
