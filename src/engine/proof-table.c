/* The candidates of one VM, each with its proof. */
#include "engine/proof-table.h"

enum {
    /* A VM's candidates beyond this many are not asked for, and stay unproven. */
    MAX_CANDIDATES = 256,
    N_VALIDITIES = VALIDITY_PROXIED + 1,

    /* Linux waits up to a second before it checks an IPv6 address for duplicates, and the check
     * takes another second. */
    DUPLICATE_CHECK_MS = 2100,
};

static int compare_keys(const void *first, const void *second)
{
    const ProofKey *a = first;
    const ProofKey *b = second;
    const int order = mac_compare(&a->mac, &b->mac);
    return order != 0 ? order : address_compare(&a->address, &b->address);
}

ProofEntry *proof_table_find(const ProofTable *table, const Mac *mac, const Address *address)
{
    return g_tree_lookup(table->by_key, &(ProofKey){ *mac, *address });
}

/* Collecting the candidates */

static void entry_free(void *data)
{
    ProofEntry *entry = data;

    g_tree_remove(entry->table->by_key, &entry->key);
    timer_stop(&entry->timer);
    g_free(entry);
}

static uint64_t listing_bit(Topic topic, AddressValidity validity)
{
    G_STATIC_ASSERT((LAST_SOURCE + 1) * N_VALIDITIES < 64);
    return UINT64_C(1) << (topic * N_VALIDITIES + validity);
}

static uint64_t listings_of(Topic topic)
{
    return listing_bit(topic + 1, 0) - listing_bit(topic, 0);
}

/* Finds or adds the entry for an address, and notes that this source lists it. Returns NULL if the
 * table is full. */
static ProofEntry *list_candidate(ProofTable *table, const Mac *mac, const SeenAddress *seen,
                                  Topic topic)
{
    ProofEntry *entry = proof_table_find(table, mac, &seen->address);

    if (!entry && table->entries->len < MAX_CANDIDATES) {
        entry = g_new(ProofEntry, 1);
        *entry = (ProofEntry){
            .key = { *mac, seen->address },
            .table = table,
            .proof = proof_new(table->mode_since, loop_now(table->loop)),
            .can_be_asked = table->can_ask,
        };
        timer_init(&entry->timer, table->loop, table->ask, entry);
        g_ptr_array_add(table->entries, entry);
        g_tree_insert(table->by_key, &entry->key, entry);
    }
    if (!entry)
        return NULL;

    entry->listings |= listing_bit(topic, seen->validity);
    if (entry->key.address.prefix == PREFIX_UNKNOWN)
        entry->key.address.prefix = seen->address.prefix;
    return entry;
}

static const SeenAddress *seen_at(const Interface *interface, guint index)
{
    return &g_array_index(interface->addresses, SeenAddress, index);
}

/* Whether answers could change the address's validity. They cannot if the source has already seen
 * that the address is tentative, a duplicate or the firmware's, or if nobody could use it. */
static bool is_open_to_proof(const SeenAddress *seen)
{
    return seen->validity != VALIDITY_TENTATIVE && seen->validity != VALIDITY_DUPLICATE &&
           seen->validity != VALIDITY_FIRMWARE && !address_unusable_kind(&seen->address);
}

static void list_source(ProofTable *table, Topic topic, const Observation *reported)
{
    for (guint i = 0; reported && i < reported->interfaces->len; i++) {
        const Interface *interface = reported->interfaces->pdata[i];

        for (guint j = 0; j < interface->addresses->len; j++) {
            const SeenAddress *seen = seen_at(interface, j);
            ProofEntry *entry =
                is_open_to_proof(seen) ? list_candidate(table, &interface->mac, seen, topic) : NULL;
            const bool is_from_frames = topic == TOPIC_WIRE && validity_counts(seen->validity);
            if (entry && (topic == TOPIC_LEASE || is_from_frames))
                entry->proof.is_expected = true;
        }
    }
}

static void list_declared(ProofTable *table, const Observation *machine)
{
    for (guint i = 0; machine && i < machine->nics->len; i++) {
        const Nic *nic = machine->nics->pdata[i];

        for (guint j = 0; j < nic->declared->len; j++) {
            const SeenAddress seen = { g_array_index(nic->declared, Address, j),
                                       VALIDITY_UNPROVEN };
            ProofEntry *entry = is_open_to_proof(&seen)
                                    ? list_candidate(table, &nic->mac, &seen, TOPIC_MACHINE)
                                    : NULL;
            if (entry)
                entry->proof.is_expected = true;
        }
    }
}

/* A second interface with the MAC may be a VLAN, which our questions do not reach. */
static bool is_alone_on_its_mac(const Observation *agent, const Interface *interface)
{
    for (guint i = 0; i < agent->interfaces->len; i++) {
        const Interface *other = agent->interfaces->pdata[i];
        if (other != interface && other->has_mac && mac_equal(&other->mac, &interface->mac))
            return false;
    }
    return true;
}

static void list_agents_interface(ProofTable *table, const Observation *agent,
                                  const Interface *interface, bool is_first_answer)
{
    for (guint i = 0; i < interface->addresses->len; i++) {
        const SeenAddress *seen = seen_at(interface, i);
        if (seen->address.family != FAMILY_IPV6 || !is_open_to_proof(seen))
            continue;

        ProofEntry *entry = list_candidate(table, &interface->mac, seen, TOPIC_AGENT);
        if (!entry || entry->earlier_listings != 0)
            continue;
        entry->proof.is_expected = true;
        entry->can_be_asked &= is_alone_on_its_mac(agent, interface);
        entry->proof.is_impossible = !entry->can_be_asked;
        /* An address in the agent's first answer is probably old, so it is not held back. */
        entry->tentative_until =
            is_first_answer ? 0 : loop_now(table->loop) + MILLISECONDS(DUPLICATE_CHECK_MS);
    }
}

static void list_agent(ProofTable *table, const Observation *agent, bool is_first_answer)
{
    for (guint i = 0; agent && i < agent->interfaces->len; i++) {
        const Interface *interface = agent->interfaces->pdata[i];
        if (interface->has_mac && !mac_is_zero(&interface->mac))
            list_agents_interface(table, agent, interface, is_first_answer);
    }
}

/* The likeliest candidates come first, in case there are too many for the table. */
static void list_candidates(ProofTable *table, Observation *const *reported)
{
    list_source(table, TOPIC_LEASE, reported[TOPIC_LEASE]);
    if (reported[TOPIC_WIRE] || reported[TOPIC_NEIGHBOUR])
        list_declared(table, reported[TOPIC_MACHINE]);
    list_source(table, TOPIC_WIRE, reported[TOPIC_WIRE]);
    list_source(table, TOPIC_NEIGHBOUR, reported[TOPIC_NEIGHBOUR]);
}

void proof_table_empty(ProofTable *table, ProverMode mode)
{
    g_ptr_array_set_size(table->entries, 0);
    table->mode = mode;
    table->mode_since = loop_now(table->loop);
}

void proof_table_update(ProofTable *table, ProverMode mode, Observation *const *reported)
{
    const bool is_new_mode = mode != table->mode;

    if (is_new_mode)
        proof_table_empty(table, mode);
    for (guint i = 0; i < table->entries->len; i++) {
        ProofEntry *entry = table->entries->pdata[i];
        entry->earlier_listings = entry->listings;
        entry->listings = 0;
    }

    if (mode == PROVE_CANDIDATES)
        list_candidates(table, reported);
    else if (mode == PROVE_AGENTS_IPV6)
        list_agent(table, reported[TOPIC_AGENT], is_new_mode);

    for (guint i = table->entries->len; i-- > 0;) {
        if (((const ProofEntry *)table->entries->pdata[i])->listings == 0)
            g_ptr_array_remove_index(table->entries, i);
    }
}

/* Correcting the validities */

static AddressValidity judge_agents_address(const ProofEntry *entry, AddressValidity reported)
{
    if (!entry)
        return reported;
    if (entry->proof.is_impossible)
        return entry->tentative_until != 0 ? VALIDITY_TENTATIVE : reported;
    return validity_counts(entry->proof.validity) ? reported : VALIDITY_TENTATIVE;
}

static AddressValidity judge_address(const ProofTable *table, Topic topic, const Mac *mac,
                                     const SeenAddress *seen)
{
    const ProofEntry *entry = proof_table_find(table, mac, &seen->address);

    if (!is_open_to_proof(seen))
        return seen->validity;
    if (topic == TOPIC_AGENT)
        return judge_agents_address(entry, seen->validity);
    if (!table->can_ask || (entry && entry->proof.is_impossible))
        return seen->validity;

    /* The guest has just sent a frame from this address, so no question is needed. */
    if (seen->validity == VALIDITY_CURRENT)
        return VALIDITY_CURRENT;
    return entry ? entry->proof.validity : VALIDITY_UNPROVEN;
}

/* Whether a frame is merely the guest's answer to our question for a leased address. Such a frame
 * is left out, so that the lease stays the source of that address. */
static bool is_only_our_answer(const ProofTable *table, const Mac *mac, const SeenAddress *seen)
{
    const ProofEntry *entry = proof_table_find(table, mac, &seen->address);
    return seen->validity == VALIDITY_UNPROVEN && entry &&
           entry->listings & listings_of(TOPIC_LEASE);
}

static void add_declared(Observation *judged, const ProofTable *table, const Nic *nic)
{
    Interface *interface = NULL;

    for (guint i = 0; i < nic->declared->len; i++) {
        const Address *address = &g_array_index(nic->declared, Address, i);
        const ProofEntry *entry = proof_table_find(table, &nic->mac, address);
        if (!entry || entry->proof.is_impossible || entry->listings & listings_of(TOPIC_LEASE))
            continue;
        if (!interface)
            interface = observation_add_interface(judged, NULL, &nic->mac);
        interface_add_address(interface, address, entry->proof.validity);
    }
}

static void *copy_sentence(const void *sentence, void *data)
{
    return g_strdup(sentence);
}

Observation *proof_table_judge(const ProofTable *table, Topic topic, Observation *reported,
                               const Observation *machine)
{
    if (topic == TOPIC_AGENT && table->mode != PROVE_AGENTS_IPV6)
        return observation_ref(reported);

    Observation *judged = observation_new();
    g_ptr_array_extend(judged->warnings, reported->warnings, copy_sentence, NULL);
    g_ptr_array_extend(judged->notes, reported->notes, copy_sentence, NULL);
    for (guint i = 0; i < reported->interfaces->len; i++) {
        const Interface *from = reported->interfaces->pdata[i];
        Interface *to =
            observation_add_interface(judged, from->name, from->has_mac ? &from->mac : NULL);

        for (guint j = 0; j < from->addresses->len; j++) {
            const SeenAddress *seen = seen_at(from, j);
            if (topic == TOPIC_WIRE && is_only_our_answer(table, &from->mac, seen))
                continue;
            interface_add_address(to, &seen->address,
                                  judge_address(table, topic, &from->mac, seen));
        }
    }

    const bool asks = topic == TOPIC_WIRE || topic == TOPIC_NEIGHBOUR;
    for (guint i = 0; asks && machine && i < machine->nics->len; i++)
        add_declared(judged, table, machine->nics->pdata[i]);
    return judged;
}

void proof_table_init(ProofTable *table, Loop *loop, bool can_ask, LoopFunc ask, void *owner)
{
    *table = (ProofTable){
        .loop = loop,
        .can_ask = can_ask,
        .ask = ask,
        .owner = owner,
        .entries = g_ptr_array_new_with_free_func(entry_free),
        .by_key = g_tree_new(compare_keys),
    };
}

void proof_table_clear(ProofTable *table)
{
    g_ptr_array_unref(table->entries);
    g_tree_unref(table->by_key);
}
