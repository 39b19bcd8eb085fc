/* Deciding whether a guest really holds an address, by asking it over the network.
 *
 * A lease or a neighbour entry shows only that the guest may have an address. So the engine has a
 * back end send questions for it, and a Proof records those questions and their answers. An
 * address "counts" while its validity lets it be reported.
 *
 * This file has no I/O and no clock: the caller passes the time, in microseconds.
 *
 * An answer to ARP alone proves too little, because a guest that acts as an ARP proxy answers for
 * other machines in just the same way. So the address is also sent a datagram that may cross no
 * router. The address's owner replies, a proxy objects that it could not forward the datagram, and
 * a firewall says nothing. */
#pragma once

#include "core/observation.h"

/* What a back end is to ask the guest. */
typedef struct {
    Mac mac; /* of the NIC that should have the address */
    Address address;
    unsigned serial;    /* how many questions for this address came before */
    bool is_expected;   /* the address was leased or declared to this NIC, not merely overheard */
    bool with_datagram; /* ARP has been answered, so a datagram is needed as well */
    bool is_overdue;    /* the earlier questions have had no answer for a while */
} Question;

/* How a back end has sent a question. */
typedef enum {
    ASKED_NOT_AT_ALL,  /* there is no way to reach that NIC */
    ASKED_NOT_YET,     /* the way to ask is still being opened, or is busy */
    ASKED_BY_FRAME,    /* with a frame of our own, from this host's address on that link */
    ASKED_ANONYMOUSLY, /* with a frame too, but a reply to a datagram may have no route back */
    ASKED_BY_KERNEL,   /* with a datagram, for which this host's kernel sends ARP or NDP */
    ASKED_REMOTELY,    /* with a datagram that the hypervisor's host sends */
} AskedBy;

typedef enum {
    ANSWER_REPLY,     /* the address itself has replied, from the NIC's MAC */
    ANSWER_FORWARDED, /* the guest objects: it takes the address for another machine's */
    ANSWER_ARP,       /* the NIC has answered ARP for the address */
    ANSWER_FIRMWARE,  /* it is the VM's firmware that answers, during a network boot */
    ANSWER_NO_WAY,    /* it turned out that the question could not be sent */
    ANSWER_NO_ENTRY,  /* the neighbour table had no MAC for the address when the question left */

    /* With these three, no reply has come, but the kernel's neighbour table has an entry that gives
     * the address the NIC's MAC. */
    ANSWER_ENTRY_UNSURE,  /* the kernel is about to check the entry again */
    ANSWER_ENTRY_TRUSTED, /* the kernel will not check it for some time */
    ANSWER_ENTRY_CURRENT, /* the kernel will not check it, but it is known to be from this boot */
} AnswerKind;

typedef struct {
    AnswerKind kind;
    Mac mac;
    Address address;

    /* For a neighbour entry, this is when the guest last answered the kernel. The kernel's clock is
     * coarse, so it is the earliest time at which that can have been. With ANSWER_NO_ENTRY, it is
     * the earliest such time that an entry made from now on can show. */
    int64_t confirmed_at;
} Answer;

/* The time of something that has not happened. */
#define PROOF_NEVER INT64_MIN

/* What the questions for one address have shown so far. */
typedef struct {
    AddressValidity validity; /* current, presumed, unproven, proxied or firmware */
    bool is_expected;         /* as in Question */
    bool is_impossible;       /* the guest cannot be asked, so the source's validity stands */
    bool has_replied;         /* no firewall is in the way, so silence means the address is gone */
    bool was_lost;            /* the address once counted, and then the answers stopped */

    AskedBy asked_by; /* for the latest question */
    unsigned n_asked;
    unsigned n_unanswered;   /* questions since the last answer that decided the validity */
    int64_t unanswered_from; /* when the first of those was sent */
    int64_t valid_from;      /* a neighbour entry that was confirmed earlier proves nothing */
    int64_t frequent_from;   /* questions are frequent for a while after this time */
    int64_t resolved_at;     /* when ARP was first answered */
    int64_t decided_at;      /* when an answer last decided the validity */
    int64_t busy_until;      /* until then, a deciding answer is still to be expected */
} Proof;

Proof proof_new(int64_t valid_from, int64_t now);

/* Fills in the next question, all but its MAC and address. */
void proof_prepare_question(const Proof *proof, Question *question, int64_t now);

/* Records that a question was sent. If the earlier ones have gone unanswered for too long, an
 * address that counted becomes unproven again. */
void proof_note_question(Proof *proof, AskedBy asked_by, int64_t now);

/* Records an answer. nic_proxies is whether this NIC has been seen to answer for another machine,
 * in which case its answers to ARP are not enough. */
void proof_note_answer(Proof *proof, const Answer *answer, bool nic_proxies, int64_t now);

/* Makes the questions frequent again, and gives the guest its full time to answer once more. Call
 * this when a fresh answer is wanted. */
void proof_renew(Proof *proof, int64_t now);

/* Whether there is nothing more to wait for: an answer has come since that time, the guest cannot
 * be asked, or an address that does not count has had its full time to be answered for. */
bool proof_is_decided(const Proof *proof, int64_t since, int64_t now);

/* Returns the time until the next question. n_replying is how many of the VM's addresses bring a
 * reply or an objection. Those are ICMP errors, which the guest sends only at a limited rate. */
int64_t proof_pause(const Proof *proof, unsigned n_replying, int64_t now);
