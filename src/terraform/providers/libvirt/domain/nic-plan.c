/* Terraform pairs old and new blocks by position. If one block is removed, that would pass its MAC
 * on to the next. So blocks are paired here by what they say, and by their order only as a last
 * resort. */
#include "terraform/providers/libvirt/domain/nic-plan.h"

#include "terraform/providers/libvirt/address-text.h"
#include "terraform/providers/libvirt/domain/nic-reservations.h"
#include "terraform/providers/libvirt/domain/nics.h"
#include "terraform/providers/libvirt/domain/schema.h"
#include "terraform/providers/libvirt/state-merge.h"

typedef bool (*MatchFunc)(const TfValue *stored, const TfValue *config);

static bool sets(const TfValue *config, const char *name)
{
    return tf_is_unknown(config, name) || !tf_is_empty(config, name);
}

static bool has_all_addresses(const TfValue *stored, const TfValue *config)
{
    g_auto(GStrv) have = tf_get_strv(stored, "addresses");
    g_auto(GStrv) wanted = tf_get_strv(config, "addresses");

    for (char **address = wanted; *address; address++) {
        if (!g_strv_contains((const char *const *)have, *address))
            return false;
    }
    return tf_is_known(config, "addresses");
}

static bool has_mac(const TfValue *stored, const TfValue *config)
{
    return same_mac(tf_get_string(stored, "mac"), tf_get_string(config, "mac"));
}

static bool leaves_mac_open(const TfValue *stored, const TfValue *config)
{
    return !sets(config, "mac");
}

static bool same_attachment(const TfValue *stored, const TfValue *config)
{
    const char *wanted = nic_attachment(config);

    /* A block that names no attachment also matches a NIC on a network, because `network_name` is a
     * computed attribute. */
    if (!wanted)
        return !nic_attachment(stored) || tf_get_nonempty(stored, "network_name");
    if (!tf_get_nonempty(stored, wanted) || tf_is_unknown(config, wanted))
        return false;
    return g_str_equal(wanted, "network_id")
               ? tf_equivalent_any_case(tf_get(stored, wanted), tf_get(config, wanted))
               : tf_value_equal(tf_get(stored, wanted), tf_get(config, wanted));
}

static bool has_attachment(const TfValue *stored, const TfValue *config)
{
    return leaves_mac_open(stored, config) && same_attachment(stored, config);
}

static bool has_settings(const TfValue *stored, const TfValue *config)
{
    const bool same_addresses = sets(config, "addresses")
                                    ? has_all_addresses(stored, config)
                                    : !tf_get_bool(stored, "addresses_configured");

    return has_attachment(stored, config) && same_addresses &&
           tf_get_bool(stored, "wait_for_lease") == tf_get_bool(config, "wait_for_lease") &&
           (!sets(config, "hostname") ||
            tf_value_equal(tf_get(stored, "hostname"), tf_get(config, "hostname")));
}

/* Finds a partner for each configured block that has none. `partners` has the stored block for each
 * configured one, or NULL. */
static void pair(const TfCall *call, GPtrArray *partners, MatchFunc matches, bool same_position)
{
    for (guint i = 0; i < partners->len; i++) {
        for (size_t j = 0; j < tf_count(call->prior, NICS) && !partners->pdata[i]; j++) {
            const TfValue *stored = tf_item(call->prior, NICS, j);

            if ((!same_position || i == j) && !g_ptr_array_find(partners, stored, NULL) &&
                matches(stored, tf_item(call->config, NICS, i)))
                partners->pdata[i] = (void *)stored;
        }
    }
}

static bool layout_stays(const TfCall *call)
{
    for (size_t i = 0; i < tf_count(call->config, NICS); i++) {
        if (!same_attachment(tf_item(call->prior, NICS, i), tf_item(call->config, NICS, i)))
            return false;
    }
    return tf_count(call->config, NICS) == tf_count(call->prior, NICS);
}

static size_t count_unpaired(const GPtrArray *partners)
{
    size_t count = 0;

    for (guint i = 0; i < partners->len; i++)
        count += !partners->pdata[i];
    return count;
}

static GPtrArray *find_partners(const TfCall *call)
{
    GPtrArray *partners = g_ptr_array_new();

    g_ptr_array_set_size(partners, (int)tf_count(call->config, NICS));
    pair(call, partners, has_mac, false);
    pair(call, partners, layout_stays(call) ? has_attachment : has_settings, true);

    /* Guess no further while values are unknown. Terraform plans again once they are known, and
     * refuses a planned MAC that has changed by then. */
    const bool one_is_left =
        count_unpaired(partners) == 1 && partners->len == tf_count(call->prior, NICS);
    if (!tf_is_known(call->config, NICS) && !one_is_left)
        return partners;

    pair(call, partners, has_settings, false);
    pair(call, partners, has_attachment, false);
    pair(call, partners, leaves_mac_open, false);
    return partners;
}

/* Plans a computed attribute that the configuration does not set. It keeps the value in `before`,
 * and is unknown if `before` is NULL. */
static void inherit(TfValue *nic, const TfValue *config, const TfValue *before, const char *name)
{
    if (sets(config, name))
        return;
    if (before)
        copy_at(nic, before, name);
    else
        tf_set_unknown(nic, name);
}

static void plan_addresses(TfValue *nic, const TfValue *config, const TfValue *before)
{
    const bool configured = sets(config, "addresses");

    /* dmacvicar/libvirt stores the configured addresses among those that it found, and does not say
     * which are which. */
    const bool from_upstream = tf_is_null(before, "addresses_configured");
    const bool stay = configured ? from_upstream && has_all_addresses(before, config)
                                 : !tf_get_bool(before, "addresses_configured");
    if (before && stay) {
        copy_at(nic, before, "addresses");
        copy_at(nic, before, "addresses_configured");
        return;
    }

    if (tf_is_unknown(config, "addresses"))
        tf_set_unknown(nic, "addresses_configured");
    else
        tf_set_bool(nic, "addresses_configured", configured);
    if (!configured)
        tf_set_unknown(nic, "addresses");
}

static void plan_nic(TfCall *call, size_t index, const TfValue *before)
{
    const TfValue *config = tf_item(call->config, NICS, index);
    const TfValue *unmoved = before && same_attachment(before, config) ? before : NULL;
    TfValue *nic = tf_edit_item(call->state, NICS, index);

    inherit(nic, config, before, "mac");
    inherit(nic, config, before, "hostname");
    inherit(nic, config, unmoved, "network_name");
    inherit(nic, config, unmoved, "network_id");
    if (unmoved && unmoved == tf_item(call->prior, NICS, index))
        nic_copy_attachment(nic, unmoved);
    plan_addresses(nic, config, unmoved);

    if (!nic_needs_reserving(call, index)) {
        copy_at(nic, before, "reserved_addresses");
        return;
    }
    tf_set_unknown(nic, "reserved_addresses");
    if (!tf_get_nonempty(nic, "hostname"))
        tf_set_unknown(nic, "hostname");
}

void nics_plan(TfCall *call)
{
    g_autoptr(GPtrArray) partners = find_partners(call);

    for (guint i = 0; i < partners->len; i++) {
        if (tf_edit_item(call->state, NICS, i))
            plan_nic(call, i, partners->pdata[i]);
    }
}
