/* An update changes the stored definition first, and then brings the guest into line with it. */
#include "terraform/providers/libvirt/domain/update.h"

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/domain/addresses.h"
#include "terraform/providers/libvirt/domain/change.h"
#include "terraform/providers/libvirt/domain/definition.h"
#include "terraform/providers/libvirt/domain/disks.h"
#include "terraform/providers/libvirt/domain/hotplug.h"
#include "terraform/providers/libvirt/domain/live-change.h"
#include "terraform/providers/libvirt/domain/lookup.h"
#include "terraform/providers/libvirt/domain/metadata.h"
#include "terraform/providers/libvirt/domain/nic-reservations.h"
#include "terraform/providers/libvirt/domain/nics.h"
#include "terraform/providers/libvirt/domain/pending.h"
#include "terraform/providers/libvirt/domain/power.h"
#include "terraform/providers/libvirt/domain/read.h"
#include "terraform/providers/libvirt/domain/schema.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/state-merge.h"

typedef struct {
    TfCall *call;
    virDomain *domain;
    DomainChange *change;
    bool is_stored; /* the stored definition is the planned one */
} Update;

/* Gives the NIC's values that the plan left unknown a starting point: the earlier ones, but no
 * addresses. */
static void carry_over(const TfCall *call, TfValue *nic)
{
    const TfValue *before = nics_find_same(call->prior, nic);
    const bool stays = before && !nic_is_moved(before, nic);

    if (tf_is_unknown(nic, "hostname"))
        tf_set_string(nic, "hostname", tf_get_string(before, "hostname") ?: "");
    if (tf_is_unknown(nic, "reserved_addresses"))
        copy_at(nic, stays ? before : NULL, "reserved_addresses");
    if (tf_is_unknown(nic, "addresses"))
        tf_set(nic, "addresses", tf_value_new_list());
}

static bool complete_state(TfCall *call, virConnect *connection)
{
    if (!nics_resolve(call, connection))
        return false;
    for (size_t i = 0; i < tf_count(call->state, NICS); i++)
        carry_over(call, tf_edit_item(call->state, NICS, i));
    for (size_t i = 0; i < tf_count(call->state, "disk"); i++) {
        if (tf_is_unknown(tf_item(call->state, "disk", i), "wwn"))
            disk_choose_wwn(tf_edit_item(call->state, "disk", i));
    }
    return true;
}

static bool describe_running_domain(TfCall *call, virDomain *domain)
{
    return virDomainIsActive(domain) != 1 ||
           virDomainSetMetadata(domain, VIR_DOMAIN_METADATA_DESCRIPTION,
                                tf_get_nonempty(call->state, "description"), NULL, NULL,
                                VIR_DOMAIN_AFFECT_LIVE) == 0 ||
           report_libvirt(call, "description", "set the domain's description");
}

static bool set_labels(TfCall *call, virDomain *domain)
{
    return (!tf_changed(call, "autostart") || power_set_autostart(call, domain)) &&
           (!tf_changed(call, "metadata") || metadata_store_text(call, domain)) &&
           (!tf_changed(call, "description") || describe_running_domain(call, domain));
}

/* Starts a guest that was saved to disk with `virsh managedsave`. It comes back with the hardware
 * that it had then, so it has to run before the change can be worked out. */
static bool restore_if_saved(TfCall *call, virDomain *domain)
{
    return !tf_get_bool(call->state, "running") || virDomainHasManagedSaveImage(domain, 0) != 1 ||
           power_start(call, domain);
}

static bool define(TfCall *call, virDomain *domain, xmlDoc *definition)
{
    g_autoptr(virDomain) defined =
        definition_store(call, virDomainGetConnect(domain), xmlDocGetRootElement(definition));

    return defined != NULL;
}

static bool store_definition(Update *update)
{
    TfCall *call = update->call;
    DomainChange *change = update->change;

    if (change->live && !pending_store(call, update->domain, change->pending))
        return false;
    update->is_stored = !change->definition || define(call, update->domain, change->definition);
    if (!update->is_stored && change->live) {
        g_autoptr(PendingChanges) earlier = pending_read(xmlDocGetRootElement(change->live));

        pending_store(call, update->domain, earlier);
    }
    return update->is_stored;
}

/* If the new definition cannot start, the guest is started with the earlier one, so that a failed
 * update does not leave it off. */
static void restore_earlier_definition(Update *update)
{
    TfCall *call = update->call;

    if (!update->change->definition || !define(call, update->domain, update->change->stored))
        return;
    update->is_stored = false;
    nics_release(call, update->change->connection, call->state, call->prior);
    if (power_start(call, update->domain))
        tf_warning(call, NULL, "The change was taken back",
                   "%s has been started again with its earlier definition.",
                   virDomainGetName(update->domain));
}

static bool restart(Update *update)
{
    if (!power_shut_down(update->call, update->domain))
        return false;
    if (power_start(update->call, update->domain))
        return true;
    restore_earlier_definition(update);
    return false;
}

static bool finish_in_guest(Update *update)
{
    TfCall *call = update->call;
    PendingChanges *pending = update->change->pending;
    const bool plugs_awaited_nic = live_change_plugs_awaited_nic(update->change);

    if (pending_is_empty(pending))
        return true;
    if (!pending->restart && !hotplug_apply(call, update->domain, pending))
        return false;

    /* Many guests set up their NICs only when they boot. */
    if (!pending->restart && plugs_awaited_nic && !domain_has_addresses_soon(call) &&
        !g_cancellable_is_cancelled(call->cancellable)) {
        pending->restart = true;
        g_clear_pointer(&pending->started_from, g_free);
        if (!pending_store(call, update->domain, pending))
            return false;
    }
    return !pending->restart || restart(update);
}

static bool set_power(Update *update)
{
    TfCall *call = update->call;

    if (tf_get_bool(call->state, "running"))
        return power_start(call, update->domain) && finish_in_guest(update);
    if (update->change->definition && virDomainHasManagedSaveImage(update->domain, 0) == 1)
        tf_warning(call, NULL, "The guest is saved to disk",
                   "It will come back with the hardware that it had, until it is next shut down.");

    /* A paused domain counts as not running, and is left as it is. */
    return !tf_changed(call, "running") || power_shut_down(call, update->domain);
}

/* The daemon may be restarted during a wait, so the connection is checked again afterwards. */
static bool wait_and_reserve(TfCall *call, GError **error)
{
    g_autoptr(virConnect) connection =
        domain_wait(call, error) ? provider_host_connect(call) : NULL;

    if (connection)
        nics_reserve_leases(call, connection);
    return connection != NULL;
}

static bool apply_change(Update *update, GError **error)
{
    TfCall *call = update->call;
    virConnect *connection = update->change->connection;

    change_pair_disks(call, update->change);
    if (!change_merge(call, update->change, DEFINITION_FOR_UPDATE) ||
        !nics_release(call, connection, call->prior, call->state) || !store_definition(update) ||
        (update->change->definition && !domain_read_settings(call, update->domain)) ||
        !nics_reserve(call, connection) || !set_power(update))
        return false;

    /* The plan has made the results unknown if there is a reason to wait again. */
    return !tf_is_unknown(call->state, "addresses") || wait_and_reserve(call, error);
}

/* Saves the state of an update that failed after storing the new definition. The state follows that
 * definition, and keeps the addresses that were last known. `change_pending` tells the next apply
 * to make the reservations and to wait again. */
static void keep_unfinished_state(const Update *update)
{
    TfCall *call = update->call;

    for (const TfAttribute *row = domain_attributes; row->name; row++) {
        if (row->flags & TF_KEEPS_STATE)
            copy_at(call->state, call->prior, row->name);
    }
    for (size_t i = 0; i < tf_count(call->state, NICS); i++) {
        TfValue *nic = tf_edit_item(call->state, NICS, i);
        const TfValue *before = nics_find_same(call->prior, nic);

        if (before && !nic_is_moved(before, nic) && tf_count(nic, "addresses") == 0)
            copy_at(nic, before, "addresses");
    }
    tf_set_bool(call->state, "running", virDomainIsActive(update->domain) == 1);
    tf_set_bool(call->state, "change_pending", true);
    tf_keep_state(call);
}

bool domain_update(TfCall *call, GError **error)
{
    g_autoptr(virDomain) domain = domain_find(call);
    if (!domain)
        return !tf_failed(call) &&
               tf_error(call, NULL, "The domain is gone", "Apply again to create it anew.");
    if (!complete_state(call, virDomainGetConnect(domain)) || !restore_if_saved(call, domain) ||
        !set_labels(call, domain))
        return false;

    g_autoptr(DomainChange) change = change_new(call, domain);
    Update update = { .call = call, .domain = domain, .change = change };
    if (change && apply_change(&update, error)) {
        tf_set_bool(call->state, "change_pending", false);
        return true;
    }
    if (update.is_stored)
        keep_unfinished_state(&update);
    return false;
}
