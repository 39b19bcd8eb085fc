/* libvirt_domain: its life cycle. */
#include "terraform/resources/libvirt/domain/domain.h"

#include "terraform/resources/common/rows.h"
#include "terraform/resources/libvirt/reservations.h"
#include "terraform/resources/libvirt/resources.h"
#include "terraform/resources/libvirt/state.h"
#include "terraform/resources/libvirt/xml-path.h"

enum {
    SHUTDOWN_PATIENCE_SECONDS = 60,
    SHUTDOWN_POLL_MS = 100,
};

static bool check_name(TfCall *call, virConnect *connection, const char *name)
{
    g_autoptr(virDomain) domain = name ? virDomainLookupByName(connection, name) : NULL;
    char uuid[VIR_UUID_STRING_BUFLEN];

    if (!domain || virDomainGetUUIDString(domain, uuid) < 0)
        return true;
    g_autofree char *removal = g_strdup_printf("destroy %s; undefine --nvram %s", uuid, uuid);
    return report_name_taken(call, "domain", name, uuid, removal);
}

/* *undo_nvram is how to undefine it if the create is taken back. A file that the user or a
 * stylesheet named may have been there before. */
static virDomain *define_domain(TfCall *call, virConnect *connection, unsigned *undo_nvram)
{
    g_autoptr(xmlDoc) definition = domain_definition(call, connection);
    const xmlNode *root = xmlDocGetRootElement(definition);
    if (!root || !check_name(call, connection, xml_value(root, "name")))
        return NULL;

    const char *nvram = xml_value(root, "os/nvram/source/@file") ?: xml_value(root, "os/nvram");
    *undo_nvram = nvram && *nvram ? VIR_DOMAIN_UNDEFINE_KEEP_NVRAM : VIR_DOMAIN_UNDEFINE_NVRAM;

    g_autofree char *text = xml_format(root);
    virDomain *domain = virDomainDefineXML(connection, text);
    if (!domain)
        report_libvirt(call, NULL, "define the domain");
    return domain;
}

static bool set_autostart(TfCall *call, virDomain *domain)
{
    return virDomainSetAutostart(domain, tf_get_bool(call->state, "autostart")) == 0 ||
           report_libvirt(call, "autostart", "set the domain's autostart");
}

static bool set_metadata(TfCall *call, virDomain *domain)
{
    const char *text = tf_get_nonempty(call->state, "metadata");
    g_autoptr(xmlDoc) document = xml_new("text");
    unsigned flags = VIR_DOMAIN_AFFECT_CONFIG;

    if (virDomainIsActive(domain) == 1)
        flags |= VIR_DOMAIN_AFFECT_LIVE;
    xml_put(xmlDocGetRootElement(document), "", text);

    g_autofree char *element = text ? xml_format(xmlDocGetRootElement(document)) : NULL;
    return virDomainSetMetadata(domain, VIR_DOMAIN_METADATA_ELEMENT, element,
                                text ? "guestip" : NULL, METADATA_NAMESPACE, flags) == 0 ||
           report_libvirt(call, "metadata", "set the domain's metadata");
}

/* libvirt names the file or device that it lacks, which tells whose attribute is at fault. */
static const char *blame_for_start(TfCall *call, const char *message)
{
    static const char *const suspects[][2] = {
        { NICS, "network_name" }, { NICS, "bridge" },         { NICS, "vepa" },
        { NICS, "private" },      { NICS, "macvtap" },        { NICS, "passthrough" },
        { "disk", "file" },       { "disk", "block_device" }, { "filesystem", "source" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(suspects); i++) {
        for (size_t j = 0; j < tf_count(call->state, suspects[i][0]); j++) {
            const TfValue *block = tf_item(call->state, suspects[i][0], j);
            const char *text = tf_get_nonempty(block, suspects[i][1]);

            if (text && strstr(message, text))
                return tf_path_in(call, block, suspects[i][1]);
        }
    }
    return NULL;
}

static bool start(TfCall *call, virDomain *domain)
{
    int power = VIR_DOMAIN_NOSTATE;
    int status = virDomainGetState(domain, &power, NULL, 0);

    if (power == VIR_DOMAIN_PAUSED)
        status = virDomainResume(domain);
    else if (power == VIR_DOMAIN_PMSUSPENDED)
        status = virDomainPMWakeup(domain, 0);
    else if (status == 0 && power != VIR_DOMAIN_RUNNING)
        status = virDomainCreate(domain);
    return status == 0 || report_libvirt(call, blame_for_start(call, virGetLastErrorMessage()),
                                         "start the domain");
}

static bool power_off(TfCall *call, virDomain *domain)
{
    return virDomainDestroy(domain) == 0 || last_error_is(VIR_ERR_OPERATION_INVALID) ||
           report_libvirt(call, NULL, "power the domain off");
}

/* Its disks will be used again, so the guest gets the chance to leave them in order. */
static bool shut_down(TfCall *call, virDomain *domain)
{
    const gint64 deadline = g_get_monotonic_time() + SHUTDOWN_PATIENCE_SECONDS * G_TIME_SPAN_SECOND;

    if (virDomainShutdownFlags(domain, VIR_DOMAIN_SHUTDOWN_ACPI_POWER_BTN) < 0)
        return power_off(call, domain);
    while (virDomainIsActive(domain) == 1) {
        if (g_cancellable_is_cancelled(call->cancellable))
            return tf_error(call, "running", "Interrupted", "The guest has not shut down yet.");
        if (g_get_monotonic_time() > deadline) {
            tf_warning(call, "running", "The domain was powered off",
                       "Its guest did not shut down within %d s.", SHUTDOWN_PATIENCE_SECONDS);
            break;
        }
        g_usleep(SHUTDOWN_POLL_MS * G_TIME_SPAN_MILLISECOND);
    }
    return power_off(call, domain);
}

static bool release_reservations(TfCall *call, virConnect *connection)
{
    for (size_t i = 0; i < tf_count(call->state, NICS); i++) {
        if (!reservations_release(call, connection, tf_edit_item(call->state, NICS, i)))
            return false;
    }
    return true;
}

static bool remove_domain(TfCall *call, virDomain *domain, unsigned nvram_flag)
{
    const unsigned flags = nvram_flag | VIR_DOMAIN_UNDEFINE_MANAGED_SAVE |
                           VIR_DOMAIN_UNDEFINE_SNAPSHOTS_METADATA |
                           VIR_DOMAIN_UNDEFINE_CHECKPOINTS_METADATA;
    const bool persistent = virDomainIsPersistent(domain) != 0;

    if (!power_off(call, domain) || !release_reservations(call, virDomainGetConnect(domain)))
        return false;
    if (!persistent || virDomainUndefineFlags(domain, flags) == 0)
        return true;

    /* Drivers other than QEMU's, and old daemons, lack some of those flags. */
    const bool unknown_flag =
        last_error_is(VIR_ERR_INVALID_ARG) || last_error_is(VIR_ERR_NO_SUPPORT);
    return (unknown_flag && virDomainUndefine(domain) == 0) ||
           report_libvirt(call, NULL, "undefine the domain");
}

/* Makes the NIC's reservations what its block asks for. */
static bool reserve(TfCall *call, virConnect *connection, size_t index)
{
    TfValue *nic = tf_edit_item(call->state, NICS, index);
    const TfValue *config = tf_item(call->config, NICS, index);
    const bool configured = tf_count(config, "addresses") > 0;

    copy_at(nic, tf_item(call->prior, NICS, index), "reserved_addresses");
    const bool was_pinned = tf_count(nic, "reserved_addresses") > 0;
    if (!reservations_release(call, connection, nic))
        return false;

    tf_set_bool(nic, "addresses_configured", configured);
    if (configured) {
        copy_at(nic, config, "addresses");
        return reservations_make(call, connection, nic);
    }
    if (was_pinned)
        reservations_pin(call, connection, nic);
    return true;
}

/* A wait can outlast the daemon, so this finds the domain again after it. */
static virDomain *wait_and_pin(TfCall *call, GError **error)
{
    g_autoptr(virDomain) domain = domain_wait(call, error) ? domain_find(call) : NULL;

    for (size_t i = 0; domain && i < tf_count(call->state, NICS); i++) {
        TfValue *nic = tf_edit_item(call->state, NICS, i);

        if (nic_is_awaited(nic) && !tf_get_bool(nic, "addresses_configured"))
            reservations_pin(call, virDomainGetConnect(domain), nic);
    }
    return g_steal_pointer(&domain);
}

static bool prepare_new_domain(TfCall *call, virDomain *domain)
{
    if (!set_autostart(call, domain) ||
        (tf_get_nonempty(call->state, "metadata") && !set_metadata(call, domain)) ||
        !domain_read(call, domain))
        return false;

    for (size_t i = 0; i < tf_count(call->state, NICS); i++) {
        if (!reserve(call, virDomainGetConnect(domain), i))
            return false;
    }
    return true;
}

static bool bring_up_domain(TfCall *call, unsigned *undo_nvram, GError **error)
{
    const bool running = tf_get_bool(call->state, "running");
    const bool awaited = domain_is_awaited(call->state);
    g_autoptr(virConnect) connection = host_connect(call);
    g_autoptr(virDomain) domain = connection ? define_domain(call, connection, undo_nvram) : NULL;
    char uuid[VIR_UUID_STRING_BUFLEN];
    if (!domain)
        return false;

    virDomainGetUUIDString(domain, uuid);
    tf_set_string(call->state, "id", uuid);
    results_clear(call->state);
    tf_keep_state(call);

    if (!prepare_new_domain(call, domain) || ((running || awaited) && !start(call, domain))) {
        if (remove_domain(call, domain, *undo_nvram))
            tf_gone(call);
        return false;
    }
    tf_set_bool(call->state, "running", running || awaited);
    if (!awaited)
        return true;

    g_autoptr(virDomain) ready = wait_and_pin(call, error);
    if (!ready || (!running && !power_off(call, ready)))
        return false;
    tf_set_bool(call->state, "running", running);
    return true;
}

static bool read_domain(TfCall *call, GError **error)
{
    g_autoptr(virDomain) domain = domain_find(call);

    if (!domain) {
        /* With the domain goes the only record of its reservations; a new one takes them over. */
        if (!tf_failed(call))
            tf_gone(call);
        return !tf_failed(call);
    }
    if (!domain_read(call, domain))
        return false;
    return !tf_get_bool(call->state, "running") || tf_count(call->state, NICS) == 0 ||
           domain_look(call, error);
}

static bool update_reservations(TfCall *call, virConnect *connection)
{
    for (size_t i = 0; i < tf_count(call->state, NICS); i++) {
        TfValue *nic = tf_edit_item(call->state, NICS, i);
        const TfValue *before = tf_item(call->prior, NICS, i);

        if (tf_is_unknown(nic, "hostname"))
            copy_at(nic, before, "hostname");
        if (!nic_needs_reserving(call, i))
            copy_at(nic, before, "reserved_addresses");
        else if (!reserve(call, connection, i))
            return false;
        if (tf_is_unknown(nic, "addresses"))
            tf_set(nic, "addresses", tf_value_new_list());
    }
    return true;
}

static bool apply_changes(TfCall *call, virDomain *domain, GError **error)
{
    const bool waits = domain_update_waits(call);

    if ((tf_changed(call, "autostart") && !set_autostart(call, domain)) ||
        (tf_changed(call, "metadata") && !set_metadata(call, domain)) ||
        (tf_changed(call, "cloudinit") && !cloudinit_change(call, domain)) ||
        !update_reservations(call, virDomainGetConnect(domain)))
        return false;

    if (tf_changed(call, "running") &&
        !(tf_get_bool(call->state, "running") ? start(call, domain) : shut_down(call, domain)))
        return false;

    g_autoptr(virDomain) ready = waits ? wait_and_pin(call, error) : NULL;
    return !waits || ready;
}

/* Every step can be repeated, so after a failure the old state stays, and the next apply tries it
 * all again. Only the account of the reservations must not be lost. */
static void keep_reservations_only(TfCall *call)
{
    g_autoptr(TfValue) reached = tf_value_copy(call->state);

    merge_seen(call->state, call->prior, false);
    for (size_t i = 0; i < tf_count(call->state, NICS); i++) {
        const TfValue *nic = tf_item(reached, NICS, i);

        if (tf_is_known(nic, "reserved_addresses"))
            copy_at(tf_edit_item(call->state, NICS, i), nic, "reserved_addresses");
    }
    tf_keep_state(call);
}

static bool update_domain(TfCall *call, GError **error)
{
    g_autoptr(virDomain) domain = domain_find(call);

    if (!domain)
        return !tf_failed(call) &&
               tf_error(call, NULL, "The domain is gone", "Apply again to create it anew.");
    if (apply_changes(call, domain, error))
        return true;
    keep_reservations_only(call);
    return false;
}

static bool find_and_remove(TfCall *call, unsigned nvram_flag)
{
    g_autoptr(virDomain) domain = domain_find(call);
    if (domain)
        return remove_domain(call, domain, nvram_flag);

    g_autoptr(virConnect) connection = tf_failed(call) ? NULL : host_connect(call);
    return connection && release_reservations(call, connection);
}

static bool delete_domain(TfCall *call, GError **error)
{
    return find_and_remove(call, VIR_DOMAIN_UNDEFINE_NVRAM);
}

/* Only the configuration tells a user's NVRAM file from libvirt's, and a roll-back has none. So a
 * create that finds Terraform dead undoes itself, and what is left to the roll-back keeps any. */
static bool create_domain(TfCall *call, GError **error)
{
    unsigned undo_nvram = VIR_DOMAIN_UNDEFINE_KEEP_NVRAM;
    const bool done = bring_up_domain(call, &undo_nvram, error);

    if (!tf_cli_is_gone(call) || !tf_get_nonempty(call->state, "id"))
        return done;

    g_autoptr(virDomain) domain = domain_find(call);
    if (domain && remove_domain(call, domain, undo_nvram))
        tf_gone(call);
    return false;
}

static bool roll_back_domain(TfCall *call, GError **error)
{
    return find_and_remove(call, VIR_DOMAIN_UNDEFINE_KEEP_NVRAM);
}

const TfResource domain_resource = {
    .name = "libvirt_domain",
    .doc = "A virtual machine. Creating it waits for the addresses that its NICs ask for; "
           "destroying it powers it off, and leaves its volumes.",
    .attributes = domain_attributes,
    .legacy = true,
    .upgrade = domain_upgrade,
    .validate = domain_validate,
    .plan = domain_plan,
    .create = create_domain,
    .read = read_domain,
    .update = update_domain,
    .delete = delete_domain,
    .roll_back = roll_back_domain,
    .import = import_by_uuid,
    .import_doc = "The domain's UUID, as `virsh domuuid` prints it. A stylesheet cannot be read "
                  "back: put `xml` in `ignore_changes`, or the domain is replaced.",
};
