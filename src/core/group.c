/* Collects and ranks the addresses of interfaces that count as one. */
#include "core/group.h"

#include "core/rank.h"

void group_free(void *data)
{
    Group *group = data;
    g_clear_pointer(&group->declared, g_array_unref);
    g_clear_pointer(&group->forwards, g_array_unref);
    g_ptr_array_unref(group->interfaces);
    g_ptr_array_unref(group->candidates);
    g_free(group);
}

static void gather_candidates(Group *group, const GuestInterface *interface, GTree *seen)
{
    for (guint i = 0; i < interface->addresses->len; i++) {
        GuestAddress *address = interface_address(interface, i);
        group->has_usable |= (int)address->outcome >= FIRST_USABLE_OUTCOME;
        if (!address_is_candidate(address))
            continue;

        if (g_tree_lookup(seen, &address->address)) {
            address_advance(address, OUTCOME_REPEATED);
        } else {
            g_tree_insert(seen, &address->address, address);
            g_ptr_array_add(group->candidates, address);
        }
    }
}

Group *group_new(const Group *like, GPtrArray *interfaces)
{
    Group *group = g_memdup2(like, sizeof *like);
    group->declared = like->declared ? g_array_ref(like->declared) : NULL;
    group->forwards = like->forwards ? g_array_ref(like->forwards) : NULL;
    group->interfaces = interfaces;
    group->candidates = g_ptr_array_new();
    group->has_usable = false;

    g_autoptr(GTree) seen = g_tree_new(address_compare);
    for (guint i = 0; i < interfaces->len; i++)
        gather_candidates(group, interfaces->pdata[i], seen);

    rank_candidates(group->candidates, group->has_mac ? &group->mac : NULL, group->declared);
    for (guint i = 0; i < group->candidates->len; i++) {
        GuestAddress *address = group->candidates->pdata[i];
        if (address->rank == NO_RANK)
            address->rank = (int)i;
    }
    return group;
}

bool group_has_address(const Group *group, const Address *wanted)
{
    for (guint i = 0; i < group->candidates->len; i++) {
        if (address_equal(&((const GuestAddress *)group->candidates->pdata[i])->address, wanted))
            return true;
    }
    return false;
}
