/* Deciding whether a guest really holds an address, from the questions and their answers. */
#include "core/proof.h"

enum {
    MS = 1000,
    /* A frame can be lost, so silence means nothing until this many have gone unanswered. */
    MIN_QUESTIONS = 3,

    /* The pause between questions is the time since they began, divided by PAUSE_DIVISOR. Once they
     * have gone on for FREQUENT_TIME, it is IDLE_PAUSE. */
    PAUSE_DIVISOR = 100,
    FREQUENT_TIME = 10000 * MS,
    IDLE_PAUSE = 1000 * MS,

    /* After a burst, Linux sends only one ICMP error a second to each host. So only a longer
     * silence than that shows that a firewall drops our datagrams. */
    ICMP_PAUSE = 1100 * MS,
    FIREWALL_SILENCE = 1300 * MS,

    /* A guest is not likely to be a proxy for an address that was leased or declared to it. So an
     * objection is awaited only briefly for such an address. */
    EXPECTED_SILENCE = 50 * MS,

    /* After this long without an answer, a question is marked as overdue. */
    OVERDUE_TIME = 400 * MS,
    /* How long a sign that a deciding answer is on its way puts off the time-out. */
    BUSY_TIME = 600 * MS,
};

/* For each way of asking: the shortest pause between questions, and how long the guest may stay
 * silent before the address is taken not to be its own. */
static const struct {
    int shortest_pause;
    int timeout;
} timings[] = {
    [ASKED_NOT_AT_ALL] = { IDLE_PAUSE, 0 },     [ASKED_NOT_YET] = { 20 * MS, 0 },
    [ASKED_BY_FRAME] = { 10 * MS, 900 * MS },   [ASKED_ANONYMOUSLY] = { 10 * MS, 900 * MS },
    [ASKED_BY_KERNEL] = { 50 * MS, 3000 * MS }, [ASKED_REMOTELY] = { 250 * MS, 3000 * MS },
};

Proof proof_new(int64_t valid_from, int64_t now)
{
    return (Proof){
        .validity = VALIDITY_UNPROVEN,
        .asked_by = ASKED_NOT_YET,
        .valid_from = valid_from,
        .frequent_from = now,
        .resolved_at = PROOF_NEVER,
        .decided_at = PROOF_NEVER,
        .busy_until = PROOF_NEVER,
    };
}

static bool has_been_silent_for(const Proof *proof, int64_t span, int64_t now)
{
    return proof->n_unanswered > 0 && now - proof->unanswered_from >= span;
}

static bool has_timed_out(const Proof *proof, int64_t now)
{
    return proof->n_unanswered >= MIN_QUESTIONS && now > proof->busy_until &&
           has_been_silent_for(proof, timings[proof->asked_by].timeout, now);
}

void proof_prepare_question(const Proof *proof, Question *question, int64_t now)
{
    const bool counts = validity_counts(proof->validity);

    question->serial = proof->n_asked;
    question->is_expected = proof->is_expected;
    question->with_datagram = !counts && proof->resolved_at != PROOF_NEVER;
    question->is_overdue = !counts && has_been_silent_for(proof, OVERDUE_TIME, now);
}

static void lose(Proof *proof, int64_t now)
{
    proof->validity = VALIDITY_UNPROVEN;
    proof->was_lost = true;
    proof->valid_from = now;
    proof->resolved_at = PROOF_NEVER;
}

void proof_note_question(Proof *proof, AskedBy asked_by, int64_t now)
{
    if (asked_by == ASKED_NOT_YET)
        return;

    /* On another host, only the answer tells whether there was a way. */
    if (asked_by != ASKED_REMOTELY)
        proof->is_impossible = asked_by == ASKED_NOT_AT_ALL;
    proof->asked_by = asked_by;
    proof->n_asked++;

    if (validity_counts(proof->validity) && has_timed_out(proof, now))
        lose(proof, now);
    if (proof->n_unanswered++ == 0)
        proof->unanswered_from = now;
}

static void decide(Proof *proof, AddressValidity validity, int64_t now)
{
    proof->validity = validity;
    proof->decided_at = now;
    proof->n_unanswered = 0;
    proof->busy_until = PROOF_NEVER;
}

/* Handles an answer to ARP. The address counts once the datagram that follows has brought no
 * objection for long enough. If no objection could reach us, only an expected address counts. */
static void note_arp(Proof *proof, bool nic_proxies, int64_t now)
{
    const int64_t silence = proof->is_expected ? EXPECTED_SILENCE : FIREWALL_SILENCE;
    const bool objection_could_come = proof->asked_by != ASKED_ANONYMOUSLY;

    if (proof->validity == VALIDITY_CURRENT) {
        decide(proof, VALIDITY_CURRENT, now);
        return;
    }
    if (proof->resolved_at == PROOF_NEVER)
        proof->resolved_at = now;
    if (nic_proxies || !(objection_could_come || proof->is_expected))
        return;

    if (now - proof->resolved_at >= silence)
        decide(proof, VALIDITY_CURRENT, now);
    else
        proof->busy_until = now + BUSY_TIME;
}

/* Handles a neighbour entry, which is all that there is to go by when the guest's firewall drops
 * our datagrams. An entry that was confirmed recently enough is as good as an answer to ARP. An
 * older one keeps an address that counts already, and makes another one presumed only if the entry
 * is known to be from this boot. */
static void note_entry(Proof *proof, const Answer *answer, bool nic_proxies, int64_t now)
{
    const bool counts = validity_counts(proof->validity);
    const bool may_presume =
        !nic_proxies && !proof->was_lost && has_been_silent_for(proof, FIREWALL_SILENCE, now);

    /* This guest replies to datagrams, so an entry from before its silence cannot excuse that. */
    if (counts && proof->has_replied && answer->confirmed_at < proof->unanswered_from)
        return;

    if (answer->confirmed_at >= proof->valid_from)
        note_arp(proof, nic_proxies, now);
    else if (counts)
        decide(proof, proof->validity, now);
    else if (answer->kind == ANSWER_ENTRY_UNSURE)
        proof->busy_until = now + BUSY_TIME;
    else if (answer->kind == ANSWER_ENTRY_CURRENT && may_presume)
        decide(proof, VALIDITY_PRESUMED, now);
}

void proof_note_answer(Proof *proof, const Answer *answer, bool nic_proxies, int64_t now)
{
    proof->is_impossible = answer->kind == ANSWER_NO_WAY;

    switch (answer->kind) {
    case ANSWER_REPLY:
        proof->has_replied = true;
        decide(proof, VALIDITY_CURRENT, now);
        break;
    case ANSWER_FORWARDED:
        decide(proof, VALIDITY_PROXIED, now);
        break;
    case ANSWER_FIRMWARE:
        proof->resolved_at = PROOF_NEVER;
        decide(proof, VALIDITY_FIRMWARE, now);
        break;
    case ANSWER_ARP:
        note_arp(proof, nic_proxies, now);
        break;
    case ANSWER_NO_ENTRY:
        /* The entry that our own question brings is new, even if it is dated before the wait. */
        if (proof->n_asked > 0)
            proof->valid_from = MIN(proof->valid_from, answer->confirmed_at);
        break;
    case ANSWER_NO_WAY:
        break;
    default:
        note_entry(proof, answer, nic_proxies, now);
    }
}

void proof_renew(Proof *proof, int64_t now)
{
    proof->frequent_from = now;
    proof->n_unanswered = 0;
}

bool proof_is_decided(const Proof *proof, int64_t since, int64_t now)
{
    if (proof->is_impossible || proof->decided_at >= since)
        return true;
    return !validity_counts(proof->validity) && has_timed_out(proof, now);
}

int64_t proof_pause(const Proof *proof, unsigned n_replying, int64_t now)
{
    const bool is_by_datagram =
        proof->asked_by == ASKED_BY_KERNEL || proof->asked_by == ASKED_REMOTELY;
    const int64_t frequent_for = now - proof->frequent_from;

    if (proof->decided_at >= proof->frequent_from)
        return is_by_datagram ? (int64_t)MAX(n_replying, 1) * ICMP_PAUSE : IDLE_PAUSE;
    if (proof->is_impossible || (frequent_for >= FREQUENT_TIME && now > proof->busy_until))
        return IDLE_PAUSE;
    return CLAMP(frequent_for / PAUSE_DIVISOR, timings[proof->asked_by].shortest_pause, IDLE_PAUSE);
}
