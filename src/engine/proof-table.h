/* The candidates of one VM, which are the addresses that its guest may have, each with its proof.
 * The table collects them from the looks, and corrects the looks' validities by the proofs. The
 * prover, which owns the table, does the asking. */
#pragma once

#include "core/proof.h"
#include "loop/loop.h"

typedef enum {
    PROVE_NOTHING,
    /* An agent lists an IPv6 address even while it is tentative, that is, while the guest checks
     * that nobody else has it. The guest answers for it only after that check. */
    PROVE_AGENTS_IPV6,
    PROVE_CANDIDATES, /* no agent answers, so the other sources' addresses are proven */
} ProverMode;

typedef struct {
    Loop *loop;
    bool can_ask; /* the back end has an ask() entry */
    LoopFunc ask; /* an entry's timer calls this with the entry */
    void *owner;

    ProverMode mode;
    int64_t mode_since;
    GPtrArray *entries; /* of ProofEntry */
    GTree *by_key;
} ProofTable;

typedef struct {
    Mac mac;
    Address address;
} ProofKey;

typedef struct {
    ProofKey key;
    ProofTable *table;
    Proof proof;

    /* These have one bit for each pair of a source and a validity with which the address is listed,
     * now and before the latest update. */
    uint64_t listings;
    uint64_t earlier_listings;

    bool can_be_asked;
    int64_t tentative_until; /* if we cannot ask, a new IPv6 address is held back until then */

    Timer timer;
    bool has_slot; /* the timer is set for a turn that prover.c's rate limit has reserved */
} ProofEntry;

void proof_table_init(ProofTable *table, Loop *loop, bool can_ask, LoopFunc ask, void *owner);
void proof_table_clear(ProofTable *table);

/* Drops every entry, and sets the mode. */
void proof_table_empty(ProofTable *table, ProverMode mode);

/* These do the work of prover_update() and prover_judge(), apart from the asking. */
void proof_table_update(ProofTable *table, ProverMode mode, Observation *const *reported);
Observation *proof_table_judge(const ProofTable *table, Topic topic, Observation *reported,
                               const Observation *machine);

/* Returns NULL if there is no such entry. */
ProofEntry *proof_table_find(const ProofTable *table, const Mac *mac, const Address *address);

/* Whether the latest update added the entry, or a source now lists it in a new way, as when its
 * lease has been renewed. */
static inline bool proof_entry_is_newly_listed(const ProofEntry *entry)
{
    return entry->listings & ~entry->earlier_listings;
}
