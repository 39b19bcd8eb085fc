/* Whether a guest has shown that it holds one address, judged from the questions that were sent for
 * it and the answers that came back. This has no I/O and no clock: times are the loop's.
 *
 * An answer to ARP alone proves too little, because a guest that acts as a proxy answers for other
 * machines in the same words. So the address is also sent a datagram that may cross no router. Its
 * owner replies, a proxy reports that it could not forward it, and a firewall says nothing. */
#pragma once

#include "core/observation.h"

typedef struct {
    Mac mac; /* of the NIC */
    Address address;
    unsigned serial;    /* counts the questions for this address */
    bool is_expected;   /* it was leased or declared to this NIC, and not merely overheard */
    bool with_datagram; /* ARP has been answered, so a datagram is needed as well */
    bool is_overdue;    /* earlier questions have had no reply */
} Question;

/* How a back end has sent a question. */
typedef enum {
    ASKED_NOT_AT_ALL,  /* there is no way to reach that NIC */
    ASKED_NOT_YET,     /* the way is being opened, or is busy */
    ASKED_BY_FRAME,    /* with a frame of our own, from this host's address on that link */
    ASKED_ANONYMOUSLY, /* the same, but a reply to a datagram may have no route back */
    ASKED_BY_KERNEL,   /* with a datagram, for which this host's kernel sends ARP or NDP */
    ASKED_REMOTELY,    /* the same, on the hypervisor's host */
} AskedBy;

typedef enum {
    ANSWER_REPLY,     /* the address itself has replied, from the NIC's MAC */
    ANSWER_FORWARDED, /* the guest takes the address for another machine's */
    ANSWER_ARP,       /* the NIC has answered ARP for it */
    ANSWER_FIRMWARE,  /* whatever answers for it is the firmware */
    ANSWER_NO_WAY,    /* it turned out that the question could not be sent */
    ANSWER_NO_ENTRY,  /* the kernel's neighbour table had no MAC for it when the question left */

    /* No reply has come, but the kernel's neighbour table gives the address the NIC's MAC. */
    ANSWER_ENTRY_UNSURE,  /* the kernel is about to ask again */
    ANSWER_ENTRY_TRUSTED, /* the kernel will not ask again for some time */
    ANSWER_ENTRY_CURRENT, /* the same, and the entry is known to be from this boot */
} AnswerKind;

typedef struct {
    AnswerKind kind;
    Mac mac;
    Address address;

    /* When the guest last answered the kernel, at the earliest: the kernel's clock is coarse. With
     * ANSWER_NO_ENTRY, the earliest such time that an entry made from now on can show. */
    int64_t confirmed_at;
} Answer;

#define PROOF_NEVER INT64_MIN

typedef struct {
    AddressValidity validity; /* one that counts, or else unproven, proxied or firmware */
    bool is_expected;
    bool is_impossible; /* it cannot be asked for, so its source's own opinion stands */
    bool has_replied;   /* no firewall is in the way, so silence means that it has gone */
    bool was_lost;      /* it was shown, and then no longer answered for */

    AskedBy asked_by;
    unsigned n_asked;
    unsigned n_unanswered;
    int64_t valid_from;    /* an answer that the kernel had earlier proves nothing */
    int64_t frequent_from; /* questions are frequent at first, and again after any news */
    int64_t unanswered_from;
    int64_t resolved_at; /* when ARP was first answered */
    int64_t decided_at;  /* when an answer last decided the validity */
    int64_t busy_until;  /* an answer is still to be expected */
} Proof;

Proof proof_new(int64_t valid_from, int64_t now);

/* Fills in what the next question needs beside its MAC and address. */
void proof_prepare_question(const Proof *proof, Question *question, int64_t now);
void proof_note_question(Proof *proof, AskedBy asked_by, int64_t now);

/* nic_proxies is whether this NIC has been seen to answer for another machine. */
void proof_note_answer(Proof *proof, const Answer *answer, bool nic_proxies, int64_t now);

/* Forgets that questions were frequent or unanswered, because a fresh answer is wanted. */
void proof_renew(Proof *proof, int64_t now);

/* Whether it has been answered since that moment, or has had its time to be. */
bool proof_is_decided(const Proof *proof, int64_t since, int64_t now);

/* The time until the next question. n_replying is how many of the VM's addresses bring
 * a reply or an objection, since those share the guest's allowance of ICMP errors. */
int64_t proof_pause(const Proof *proof, unsigned n_replying, int64_t now);
