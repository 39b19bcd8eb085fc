/* Decides when the NICs of a domain get and lose their DHCP reservations. */
#include "terraform/providers/libvirt/domain/nic-reservations.h"

#include "terraform/plugin/compare.h"
#include "terraform/providers/libvirt/domain/addresses.h"
#include "terraform/providers/libvirt/domain/nics.h"
#include "terraform/providers/libvirt/domain/schema.h"
#include "terraform/providers/libvirt/reservations/reserve.h"
#include "terraform/providers/libvirt/state-merge.h"

static bool differ(const TfValue *before, const TfValue *nic, const char *name, const TfType *type)
{
    return !tf_same(type, tf_get(before, name), tf_get(nic, name), true);
}

bool nic_needs_reserving(TfCall *call, size_t index)
{
    const TfValue *nic = tf_item(call->state, NICS, index);
    const TfValue *before = nics_find_same(call->prior, nic);
    const bool configured = tf_count(tf_item(call->config, NICS, index), "addresses") > 0;

    if (!before || nic_is_moved(before, nic) || differ(before, nic, "hostname", &tf_string) ||
        differ(before, nic, "addresses_configured", &tf_bool))
        return true;
    return configured && (differ(before, nic, "addresses", &tf_string_list) ||
                          differ(before, nic, "network_id", &tf_string) ||
                          tf_get_bool(call->prior, "change_pending"));
}

static bool reserve(TfCall *call, virConnect *connection, size_t index)
{
    TfValue *nic = tf_edit_item(call->state, NICS, index);
    const TfValue *config = tf_item(call->config, NICS, index);
    const bool configured = tf_count(config, "addresses") > 0;
    const bool was_reserved = tf_count(nic, "reserved_addresses") > 0;

    if (!reservations_release(call, connection, nic))
        return false;

    tf_set_bool(nic, "addresses_configured", configured);
    if (configured) {
        copy_at(nic, config, "addresses");
        return reservations_make(call, connection, nic);
    }
    if (was_reserved)
        reservations_make_for_lease(call, connection, nic);
    return true;
}

bool nics_reserve(TfCall *call, virConnect *connection)
{
    for (size_t i = 0; i < tf_count(call->state, NICS); i++) {
        if (nic_needs_reserving(call, i) && !reserve(call, connection, i))
            return false;
    }
    return true;
}

static bool has_main_address(const TfValue *domain, const TfValue *nic)
{
    g_auto(GStrv) addresses = tf_get_strv(nic, "addresses");

    return g_strv_contains((const char *const *)addresses, tf_get_string(domain, "address") ?: "");
}

void nics_reserve_leases(TfCall *call, virConnect *connection)
{
    for (size_t i = 0; i < tf_count(call->state, NICS); i++) {
        TfValue *nic = tf_edit_item(call->state, NICS, i);

        if (!tf_get_bool(nic, "addresses_configured") &&
            (nic_is_awaited(nic) || has_main_address(call->state, nic)))
            reservations_make_for_lease(call, connection, nic);
    }
}

bool nics_release(TfCall *call, virConnect *connection, const TfValue *resource,
                  const TfValue *kept)
{
    for (size_t i = 0; i < tf_count(resource, NICS); i++) {
        g_autoptr(TfValue) nic = tf_value_copy(tf_item(resource, NICS, i));
        const TfValue *successor = nics_find_same(kept, nic);

        if ((!successor || nic_is_moved(nic, successor)) &&
            !reservations_release(call, connection, nic))
            return false;
    }
    return true;
}
