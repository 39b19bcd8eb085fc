/* Asking one VM's guest whether it holds the addresses that it may have. */
#include "engine/prover.h"

enum {
    /* Each frame takes a time slot of this length, which all VMs share. That keeps the total below
     * 2,000 frames a second, even if timers fire late. */
    SLOT_US = 600,

    /* A NIC that has replied for one address needs no longer than this to reply for its others. */
    SIBLING_TIMEOUT_MS = 100,
    WAIT_ROUND_MS = 1000,
};

struct Prover {
    Hypervisor *hypervisor;
    Vm *vm;
    LoopFunc changed;
    void *data;
    Timer announcement;

    ProofTable table;

    bool is_busy;
    bool is_complete;
    int64_t round_began;
    int64_t round_ends; /* at the latest */
    Timer round_timer;
};

static int64_t now(const Prover *prover)
{
    return loop_now(prover->hypervisor->engine->loop);
}

static Prover *prover_of(const ProofEntry *entry)
{
    return entry->table->owner;
}

static ProofEntry *entry_at(const Prover *prover, guint index)
{
    return prover->table.entries->pdata[index];
}

/* Rounds */

/* Returns when the entry's NIC first replied for an address of the same family in this round, or
 * INT64_MAX if it has not. */
static int64_t sibling_shown_at(const ProofEntry *entry)
{
    const Prover *prover = prover_of(entry);
    int64_t earliest = INT64_MAX;

    for (guint i = 0; i < prover->table.entries->len; i++) {
        const ProofEntry *other = entry_at(prover, i);
        if (mac_equal(&other->key.mac, &entry->key.mac) && other->proof.has_replied &&
            other->key.address.family == entry->key.address.family &&
            other->proof.decided_at >= prover->round_began)
            earliest = MIN(earliest, other->proof.decided_at);
    }
    return earliest;
}

/* Whether the round must still wait for this entry. An address that counted before the round must
 * be answered for again, or be lost, however long that takes. It would otherwise be reported on the
 * strength of an answer to an earlier wait. */
static bool holds_up_round(ProofEntry *entry)
{
    Prover *prover = prover_of(entry);

    if (proof_is_decided(&entry->proof, prover->round_began, now(prover)))
        return false;
    if (validity_counts(entry->proof.validity))
        return true;

    const int64_t shown_at = sibling_shown_at(entry);
    const int64_t ends = shown_at == INT64_MAX
                             ? prover->round_ends
                             : MIN(prover->round_ends, shown_at + MILLISECONDS(SIBLING_TIMEOUT_MS));
    return ends == INT64_MAX || !timer_await(&prover->round_timer, ends);
}

static void end_round_if_done(void *data)
{
    Prover *prover = data;

    if (!prover->is_busy || !prover->is_complete)
        return;
    for (guint i = 0; i < prover->table.entries->len; i++) {
        if (holds_up_round(entry_at(prover, i)))
            return;
    }
    prover->is_busy = false;
    timer_start(&prover->announcement, 0);
}

static void renew(ProofEntry *entry)
{
    proof_renew(&entry->proof, now(prover_of(entry)));
    if (!entry->has_slot)
        timer_start_within(&entry->timer, 0);
}

void prover_begin_round(Prover *prover, bool keeps_looking)
{
    prover->is_busy = true;
    prover->is_complete = false;
    prover->round_began = now(prover);
    prover->round_ends = keeps_looking ? now(prover) + MILLISECONDS(WAIT_ROUND_MS) : INT64_MAX;
    for (guint i = 0; i < prover->table.entries->len; i++)
        renew(entry_at(prover, i));
}

bool prover_is_busy(const Prover *prover)
{
    const bool has_change_to_announce = timer_is_running(&prover->announcement);
    return (prover->is_busy || has_change_to_announce) && prover->table.mode != PROVE_NOTHING;
}

bool prover_awaits_answers(const Prover *prover)
{
    for (guint i = 0; i < prover->table.entries->len; i++) {
        if (!proof_is_decided(&entry_at(prover, i)->proof, prover->round_began, now(prover)))
            return true;
    }
    return prover->table.mode == PROVE_CANDIDATES && !prover->is_complete;
}

/* Questions and answers */

/* Announces a change in the entry's proof, and ends the round if this entry was the last. */
static void follow_up(const ProofEntry *entry, const Proof *before)
{
    const Proof *proof = &entry->proof;

    if (proof->validity != before->validity || proof->is_impossible != before->is_impossible)
        timer_start(&prover_of(entry)->announcement, 0);
    end_round_if_done(prover_of(entry));
}

static unsigned count_replying(const Prover *prover)
{
    unsigned count = 0;

    for (guint i = 0; i < prover->table.entries->len; i++) {
        const Proof *proof = &entry_at(prover, i)->proof;
        count += proof->has_replied || proof->validity == VALIDITY_PROXIED;
    }
    return count;
}

static int64_t pause_of(const ProofEntry *entry)
{
    return proof_pause(&entry->proof, count_replying(prover_of(entry)), now(prover_of(entry)));
}

/* Returns whether the question may be sent now. If not, a later slot is reserved, and the entry's
 * timer fires then. */
static bool take_slot(ProofEntry *entry, unsigned n_frames)
{
    Engine *engine = prover_of(entry)->hypervisor->engine;
    const int64_t moment = now(prover_of(entry));

    if (entry->has_slot) {
        entry->has_slot = false;
        return true;
    }

    const int64_t slot = MAX(moment, engine->next_question_slot);
    engine->next_question_slot = slot + n_frames * SLOT_US;
    entry->has_slot = slot > moment;
    if (entry->has_slot)
        timer_start(&entry->timer, slot - moment);
    return !entry->has_slot;
}

/* The callback of an entry's timer. It sends the next question, and sets the timer again. */
static void ask(void *data)
{
    ProofEntry *entry = data;
    Prover *prover = prover_of(entry);
    const Proof before = entry->proof;
    Question question = { .mac = entry->key.mac, .address = entry->key.address };

    proof_prepare_question(&entry->proof, &question, now(prover));
    if (!entry->proof.is_impossible && !take_slot(entry, question.with_datagram ? 2 : 1))
        return;

    const AskedBy asked_by = entry->can_be_asked
                                 ? prover->hypervisor->backend->ask(prover->vm, &question)
                                 : ASKED_NOT_AT_ALL;
    proof_note_question(&entry->proof, asked_by, now(prover));
    if (entry->can_be_asked)
        timer_start(&entry->timer, pause_of(entry));

    if (entry->tentative_until != 0 && timer_await(&entry->timer, entry->tentative_until)) {
        entry->tentative_until = 0;
        timer_start(&prover->announcement, 0);
    }
    follow_up(entry, &before);
}

static bool nic_proxies(const Prover *prover, const ProofKey *key)
{
    for (guint i = 0; i < prover->table.entries->len; i++) {
        const ProofEntry *entry = entry_at(prover, i);
        if (entry->proof.validity == VALIDITY_PROXIED && mac_equal(&entry->key.mac, &key->mac) &&
            entry->key.address.family == key->address.family)
            return true;
    }
    return false;
}

/* Finds the entry that an answer is for. A guest with two NICs on one network answers for both
 * their addresses through either. So an entry that expects the address wins over the one with the
 * answer's MAC. */
static ProofEntry *find_answered(const Prover *prover, const Answer *answer)
{
    ProofEntry *entry = proof_table_find(&prover->table, &answer->mac, &answer->address);

    for (guint i = 0; i < prover->table.entries->len && !(entry && entry->proof.is_expected); i++) {
        ProofEntry *other = entry_at(prover, i);
        if (other->proof.is_expected && address_equal(&other->key.address, &answer->address))
            entry = other;
    }
    return entry;
}

void prover_note_answer(Prover *prover, const Answer *answer)
{
    ProofEntry *entry = find_answered(prover, answer);
    if (!entry)
        return;

    const Proof before = entry->proof;
    proof_note_answer(&entry->proof, answer, nic_proxies(prover, &entry->key), now(prover));

    /* The datagram follows the first answer to ARP at once. */
    const bool needs_datagram = answer->kind == ANSWER_ARP && before.resolved_at == PROOF_NEVER &&
                                !validity_counts(entry->proof.validity);
    if (needs_datagram)
        renew(entry);
    else if (entry->proof.decided_at != before.decided_at && !entry->has_slot)
        timer_start(&entry->timer, pause_of(entry));
    follow_up(entry, &before);
}

void prover_forget(Prover *prover)
{
    proof_table_empty(&prover->table, PROVE_NOTHING);
}

void prover_update(Prover *prover, ProverMode mode, Observation *const *reported, bool is_complete)
{
    proof_table_update(&prover->table, mode, reported);
    for (guint i = 0; i < prover->table.entries->len; i++) {
        ProofEntry *entry = entry_at(prover, i);
        if (proof_entry_is_newly_listed(entry) && !validity_counts(entry->proof.validity))
            renew(entry);
    }

    prover->is_complete = is_complete;
    if (mode != PROVE_NOTHING)
        end_round_if_done(prover);
}

Observation *prover_judge(const Prover *prover, Topic topic, Observation *reported,
                          const Observation *machine)
{
    return proof_table_judge(&prover->table, topic, reported, machine);
}

/* Life cycle */

static void announce(void *data)
{
    const Prover *prover = data;
    prover->changed(prover->data);
}

Prover *prover_new(Hypervisor *hypervisor, Vm *vm, LoopFunc changed, void *data)
{
    Prover *prover = g_new(Prover, 1);

    *prover = (Prover){
        .hypervisor = hypervisor,
        .vm = vm,
        .changed = changed,
        .data = data,
    };
    proof_table_init(&prover->table, hypervisor->engine->loop, hypervisor->backend->ask != NULL,
                     ask, prover);
    timer_init(&prover->announcement, hypervisor->engine->loop, announce, prover);
    timer_init(&prover->round_timer, hypervisor->engine->loop, end_round_if_done, prover);
    return prover;
}

void prover_free(Prover *prover)
{
    timer_stop(&prover->announcement);
    timer_stop(&prover->round_timer);
    proof_table_clear(&prover->table);
    g_free(prover);
}
