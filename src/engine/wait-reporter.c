/* What the reporters of one wait's VMs share. */
#include "engine/wait-reporter.h"

#include "util/text.h"

#include <string.h>

/* The VM for which an address was reported first. */
typedef struct {
    size_t serial;
    char name[];
} AddressOwner;

void wait_reporter_init(WaitReporter *reporter, Loop *loop, const GuestipRequest *request,
                        EventQueue *events)
{
    *reporter = (WaitReporter){
        .loop = loop,
        .request = request,
        .events = events,
        .began = loop_now(loop),
        .address_owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
}

void wait_reporter_clear(WaitReporter *reporter)
{
    g_hash_table_unref(reporter->address_owners);
}

uint64_t wait_reporter_elapsed_ms(const WaitReporter *reporter)
{
    return (loop_now(reporter->loop) - reporter->began) / MILLISECONDS(1);
}

static guint n_reported(const GuestipResult *result)
{
    return result && result->status == GUESTIP_STATUS_READY ? result->verdict->matches->len : 0;
}

static const char *reported_text(const GuestipResult *result, guint index)
{
    return verdict_match(result->verdict, index)->address->text.text;
}

void wait_reporter_release_addresses(WaitReporter *reporter, size_t serial,
                                     const GuestipResult *result)
{
    GHashTable *address_owners = reporter->address_owners;

    for (guint i = 0; i < n_reported(result); i++) {
        const AddressOwner *owner = g_hash_table_lookup(address_owners, reported_text(result, i));
        if (owner && owner->serial == serial)
            g_hash_table_remove(address_owners, reported_text(result, i));
    }
}

static AddressOwner *owner_new(size_t serial, const char *vm_name)
{
    g_autofree char *name = text_printable(vm_name);
    const size_t size = strlen(name) + 1;
    AddressOwner *owner = g_malloc(sizeof *owner + size);

    owner->serial = serial;
    memcpy(owner->name, name, size);
    return owner;
}

void wait_reporter_record_addresses(WaitReporter *reporter, size_t serial, GuestipResult *result)
{
    GHashTable *address_owners = reporter->address_owners;
    bool warned = false;

    for (guint i = 0; i < n_reported(result); i++) {
        const char *address = reported_text(result, i);
        const AddressOwner *owner = g_hash_table_lookup(address_owners, address);
        if (!owner) {
            g_hash_table_insert(address_owners, g_strdup(address), owner_new(serial, result->name));
        } else if (owner->serial != serial && !warned) {
            result_add_warning(
                result, message_new_printf("%s is also the address of %s. Clones that share a "
                                           "machine id or a static address do this.",
                                           address, owner->name));
            warned = true;
        }
    }
}
