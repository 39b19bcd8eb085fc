/* The table of addresses in an explanation. */
#include "core/address-table.h"

#include "core/nic-guess.h"
#include "util/text.h"

/* These are enough for a person to read. A program finds all the addresses in the result. */
enum {
    MAX_ROWS = 100,
    NAME_CHARACTERS = 64
};

static const char *describe_doubt(const GuestAddress *address)
{
    switch (address->validity) {
    case VALIDITY_UNPROVEN:
        return "the guest does not answer for it";
    case VALIDITY_FIRMWARE:
        return "its firmware's, for a network boot";
    case VALIDITY_STALE:
        return address->source == TOPIC_LEASE ? "a lease from an earlier boot or VM"
                                              : "not confirmed in this boot";
    case VALIDITY_SUPERSEDED:
        return "this MAC has a newer lease";
    case VALIDITY_TENTATIVE:
        return "tentative";
    case VALIDITY_UNCUSTOMIZED:
        return "the guest is yet to be customized";
    case VALIDITY_PROXIED:
        return "only answered for, as by a proxy";
    default:
        return "a duplicate, or invalid";
    }
}

static const char *describe_non_nic_interface(const GuestInterface *interface)
{
    if (!interface_looks_virtual(interface) && interface_looks_like_own_gateway(interface))
        return "looks like the guest's own gateway";
    return "not a NIC's MAC";
}

static const char *describe_outcome(const GuestAddress *address)
{
    static const char *const descriptions[] = {
        [OUTCOME_IGNORED] = "ignored",
        [OUTCOME_OUTRANKED] = "a better source gives another",
        [OUTCOME_NO_GATEWAY] = "no default gateway on its NIC",
        [OUTCOME_NOT_SELECTED] = "not on the NIC chosen",
        [OUTCOME_LINK_DOWN] = "its link is down",
        [OUTCOME_BEHIND_USER_NAT] = "behind user-mode NAT",
        [OUTCOME_REPEATED] = "listed twice",
        [OUTCOME_NOT_DECLARED] = "not the declared address",
    };

    switch (address->outcome) {
    case OUTCOME_NEVER_USABLE:
        return address_unusable_kind(&address->address);
    case OUTCOME_NOT_VALID:
        return describe_doubt(address);
    case OUTCOME_WRONG_FAMILY:
        return address->address.family == FAMILY_IPV4 ? "not IPv6" : "not IPv4";
    case OUTCOME_REJECTED:
        return address_is_link_local(&address->address) ? "link-local" : "meets no rule";
    case OUTCOME_NOT_ON_A_NIC:
        return describe_non_nic_interface(address->interface);
    case OUTCOME_FITS:
        return address->validity == VALIDITY_UNDATED ? "may be from an earlier boot"
                                                     : "meets a rule";
    default:
        return descriptions[address->outcome];
    }
}

enum {
    COLUMN_NIC,
    COLUMN_INTERFACE,
    COLUMN_ADDRESS,
    COLUMN_REMARK,
    N_COLUMNS
};

typedef struct {
    GPtrArray *cells; /* row after row */
    glong widths[N_COLUMNS];
    size_t n_left_out;
} Table;

static void add_row(Table *table, int nic, const char *interface, const char *address,
                    const char *remark)
{
    if (table->cells->len == MAX_ROWS * N_COLUMNS) {
        table->n_left_out++;
        return;
    }

    char *const cells[N_COLUMNS] = {
        nic == NO_NIC ? g_strdup("") : g_strdup_printf("NIC %d", nic),
        text_excerpt(interface, NAME_CHARACTERS),
        g_strdup(address),
        g_strdup(remark),
    };
    for (int column = 0; column < N_COLUMNS; column++) {
        table->widths[column] = MAX(table->widths[column], g_utf8_strlen(cells[column], -1));
        g_ptr_array_add(table->cells, cells[column]);
    }
}

/* Adds a row for each address, and returns how many it added. Loopback is left out, since every
 * guest has it. */
static size_t add_interface_rows(Table *table, const GuestInterface *interface)
{
    size_t count = 0;

    for (guint i = 0; i < interface->addresses->len; i++) {
        const GuestAddress *address = interface_address(interface, i);
        const char *remark = describe_outcome(address);
        if (interface->nic == NO_NIC && g_strcmp0(remark, "loopback") == 0)
            continue;

        const char *name = interface->name ? interface->name : topic_name(address->source);
        add_row(table, interface->nic, name, address->text.text, remark);
        count++;
    }
    return count;
}

static void add_nic_rows(Table *table, const Group *nic, bool agent_answered)
{
    size_t count = 0;
    for (guint i = 0; i < nic->interfaces->len; i++)
        count += add_interface_rows(table, nic->interfaces->pdata[i]);
    if (count > 0 || !agent_answered)
        return;

    const GuestInterface *first = nic->interfaces->len ? nic->interfaces->pdata[0] : NULL;
    const char *remark = first ? "no address" : "the guest reports no interface with this MAC";
    add_row(table, nic->index, first && first->name ? first->name : mac_text(&nic->mac).text, "-",
            nic->link_down ? "its link is down" : remark);
}

static void append_rows(GString *out, const Table *table)
{
    for (guint i = 0; i < table->cells->len; i++) {
        const guint column = i % N_COLUMNS;
        const char *cell = table->cells->pdata[i];
        if (column == 0)
            g_string_append_c(out, '\n');
        if (table->widths[column] == 0)
            continue;

        const glong padding =
            column == COLUMN_REMARK ? 0 : table->widths[column] - g_utf8_strlen(cell, -1);
        g_string_append_printf(out, "  %s%*s", cell, (int)padding, "");
    }
    if (table->n_left_out > 0)
        g_string_append_printf(out, "\n  and %zu more", table->n_left_out);
}

void address_table_append(GString *out, const Verdict *verdict)
{
    const Guest *guest = verdict->guest;
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    Table table = { .cells = cells };

    for (guint i = 0; i < guest->nics->len; i++)
        add_nic_rows(&table, guest->nics->pdata[i], verdict->agent_answered);
    for (guint i = 0; i < guest->interfaces->len; i++) {
        const GuestInterface *interface = guest->interfaces->pdata[i];
        if (interface->nic == NO_NIC)
            add_interface_rows(&table, interface);
    }
    append_rows(out, &table);
}
