/* The addresses that one VM's guest may have, each with its proof. The table takes them from the
 * looks, and rewrites the looks' validities by the proofs. The prover does the asking. */
#pragma once

#include "core/proof.h"
#include "loop/loop.h"

typedef enum {
    PROVE_NOTHING,
    PROVE_AGENTS_IPV6, /* an agent lists an IPv6 address while it is still checked for duplicates */
    PROVE_CANDIDATES,  /* no agent answers */
} ProverMode;

typedef struct {
    Loop *loop;
    bool can_ask; /* the back end has a way to */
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

    /* A bit for each validity that each source gives it, now and before the latest update. */
    uint64_t listings;
    uint64_t earlier_listings;

    bool can_be_asked;
    int64_t tentative_until; /* for an address of the agent's that cannot be asked for; else 0 */

    Timer timer;
    bool has_slot; /* its timer is set for its turn in the engine's budget of questions */
} ProofEntry;

void proof_table_init(ProofTable *table, Loop *loop, bool can_ask, LoopFunc ask, void *owner);
void proof_table_clear(ProofTable *table);

/* Drops every entry. */
void proof_table_empty(ProofTable *table, ProverMode mode);

/* These two are prover_follow() and prover_judge(), without the asking. */
void proof_table_update(ProofTable *table, ProverMode mode, Observation *const *reported);
Observation *proof_table_judge(const ProofTable *table, Topic topic, Observation *reported,
                               const Observation *machine);

/* NULL if there is none. */
ProofEntry *proof_table_find(const ProofTable *table, const Mac *mac, const Address *address);

/* Whether the latest update added the entry, or a source has since said more of it, as when its
 * lease is renewed. */
static inline bool proof_entry_is_newly_listed(const ProofEntry *entry)
{
    return entry->listings & ~entry->earlier_listings;
}
